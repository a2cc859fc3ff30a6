// A vector holds channels, so the loops over third nodes need no shuffles.

#include "cpu/simd/witness_kernels.hpp"

#include <algorithm>

#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/witness_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/activations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

constexpr hn::RebindToUnsigned<Tag> kWords;
/// Enough pairs at once to hide the latency of a running minimum.
constexpr int kPairsAtOnce = 4;

HWY_INLINE Vec one_if(hn::Mask<Tag> holds) { return hn::IfThenElseZero(holds, splat(1)); }

void judge(const Witnesses& given, NodeRun nodes, View bits) {
  const Witnesses w = given;  // A copy, which no store can alias.
  const int64_t n = w.nodes, half = w.half();
  for (int64_t u = nodes.first; u < nodes.first + nodes.count; ++u) {
    const int64_t node = nodes.base + u;
    for (int side = 0; side < 2; ++side) {
      const float* const first =
          side == 0 ? w.judgments.row(node * n) : w.judgments.row(nodes.base * n + u) + w.width();
      const int64_t step = w.judgments.stride * (side == 0 ? 1 : n);
      for_each_vector(half, [&](auto lanes, int64_t c) HWY_ATTR {
        for (int64_t k = 0; k < n; ++k)
          lanes.store(softplus(hn::Neg(lanes.load(first + k * step + half + c))),
                      w.costs.row(node * n + k) + side * half + c);
        for (int64_t start = 0; start < n; start += kWitnessBits) {
          auto word = hn::Zero(kWords);
          for (int64_t k = start; k < std::min(n, start + kWitnessBits); ++k) {
            const auto holds =
                hn::BitCast(kWords, hn::VecFromMask(kTag, lanes.load(first + k * step + c) > zero()));
            word = word + word - holds;  // A true mask is -1.
          }
          lanes.store(hn::BitCast(kTag, word),
                      bits.row(node * w.words() + start / kWitnessBits) + side * half + c);
        }
      });
    }
  }
}

HWY_INLINE void count_witnesses(const Witnesses& w, int64_t from, int64_t to, ConstView bits, int64_t pair,
                                float* out) {
  const int64_t words = w.words(), quarter = w.quarter();
  for_each_vector(quarter, [&](auto lanes, int64_t c) HWY_ATTR {
    auto difference = hn::Zero(kWords);
    for (int64_t word = 0; word < words; ++word) {
      const float* const a = bits.row(from * words + word) + c;
      const float* const b = bits.row(to * words + word) + w.half() + c;
      const auto count = [&](int64_t at) HWY_ATTR {
        return hn::PopulationCount(hn::BitCast(kWords, hn::And(lanes.load(a + at), lanes.load(b + at))));
      };
      difference = difference + count(0) - count(quarter);
    }
    const Vec gap = hn::ConvertTo(kTag, hn::BitCast(hn::RebindToSigned<Tag>(), difference));
    lanes.store(one_if(gap > zero()), out + c);
    lanes.store(one_if(gap == zero()), out + quarter + c);
    if (w.gaps) lanes.store(gap, w.gaps.row(pair) + c);
  });
}

/// For the pairs from node `from` to the nodes from `v` on. Past the last, that one stands in.
template <bool kKeepsWinners>
HWY_INLINE void find_best_witnesses(const Witnesses& w, int64_t base, int64_t from, int64_t v, View out) {
  const int64_t n = w.nodes, half = w.half();
  for_each_vector(half, [&](auto lanes, int64_t c) HWY_ATTR {
    const Vec theta = hn::Min(hn::Max(lanes.load(w.theta + c), zero()), splat(1));
    const float* const p_row = w.costs.row(from * n) + c;
    const float* q_rows[kPairsAtOnce];
    Vec least[kPairsAtOnce], winner[kPairsAtOnce];
#pragma GCC unroll 4
    for (int i = 0; i < kPairsAtOnce; ++i) {
      q_rows[i] = w.costs.row((base + std::min(v + i, n - 1)) * n) + half + c;
      least[i] = splat(INFINITY);
      winner[i] = zero();
    }
    Vec k = zero();
    for (int64_t at = 0; at < n * w.costs.stride; at += w.costs.stride, k += splat(1)) {
      const Vec p = lanes.load(p_row + at);
#pragma GCC unroll 4
      for (int i = 0; i < kPairsAtOnce; ++i) {
        const Vec q = lanes.load(q_rows[i] + at);
        const Vec cost = hn::MulAdd(theta, hn::Min(p, q), hn::Max(p, q));
        if constexpr (kKeepsWinners) winner[i] = hn::IfThenElse(cost < least[i], k, winner[i]);
        least[i] = hn::Min(cost, least[i]);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kPairsAtOnce; ++i) {
      if (v + i >= n) continue;
      lanes.store(exp_of_nonpositive(hn::Neg(least[i])), out.row(from * n + v + i) + half + c);
      if constexpr (kKeepsWinners) lanes.store(winner[i], w.winners.row(from * n + v + i) + c);
    }
  });
}

void combine(const Witnesses& given, NodeRun nodes, ConstView bits, View out) {
  const Witnesses w = given;
  const int64_t n = w.nodes, first = nodes.base + nodes.first;
  // In this order a few columns stay in the cache while the rows pass them.
  for (int64_t v = 0; v < n; v += kPairsAtOnce) {
    for (int64_t from = first; from < first + nodes.count; ++from) {
      w.winners ? find_best_witnesses<true>(w, nodes.base, from, v, out)
                : find_best_witnesses<false>(w, nodes.base, from, v, out);
      for (int64_t to = v; to < std::min(n, v + kPairsAtOnce); ++to)
        count_witnesses(w, from, nodes.base + to, bits, from * n + to, out.row(from * n + to));
    }
  }
}

/// The views are of one sample. Each gradient is a product of two n x n matrices, a channel at a time.
HWY_NOINLINE void pass_counts_back(int64_t n, ConstView x, ConstView gaps, ConstView d_out, View d_x) {
  const int64_t quarter = gaps.cols, width = d_out.cols;
  thread_local ThreadScratch memory;
  // For each pair: the gradient of d, and the bits of a and b in both quarters.
  constexpr int64_t kStep = 5 * kLanes;
  float* const table = memory.floats(n * n * kStep);
  const int64_t columns[] = {0, quarter, width, width + quarter};
  for_each_vector(quarter, [&](auto lanes, int64_t c) HWY_ATTR {
    for (int64_t pair = 0; pair < n * n; ++pair) {
      const Tangent soft = sigmoid(lanes.load(gaps.row(pair) + c));
      const Vec of_equal =
          hn::NegMulAdd(splat(8), soft.value, splat(4)) * lanes.load(d_out.row(pair) + quarter + c);
      Whole{}.store(soft.slope * (lanes.load(d_out.row(pair) + c) + of_equal), table + pair * kStep);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i)
        Whole{}.store(one_if(lanes.load(x.row(pair) + columns[i] + c) > zero()),
                      table + pair * kStep + (i + 1) * kLanes);
    }
    const auto at = [&](int64_t from, int64_t to, int part)
                        HWY_ATTR { return Whole{}.load(table + (from * n + to) * kStep + part * kLanes); };
    for (int64_t u = 0; u < n; ++u) {
      for (int64_t v = 0; v < n; ++v) {
        Vec sums[] = {zero(), zero(), zero(), zero()};
        for (int64_t m = 0; m < n; ++m) {
          sums[0] = hn::MulAdd(at(u, m, 0), at(v, m, 3), sums[0]);
          sums[1] = hn::NegMulAdd(at(u, m, 0), at(v, m, 4), sums[1]);
          sums[2] = hn::MulAdd(at(m, v, 0), at(m, u, 1), sums[2]);
          sums[3] = hn::NegMulAdd(at(m, v, 0), at(m, u, 2), sums[3]);
        }
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) lanes.store(sums[i], d_x.row(u * n + v) + columns[i] + c);
      }
    }
  });
}

/// Adds each pair's gradient to the two costs of its winner.
HWY_NOINLINE void pass_winners_back(const Witnesses& w, int64_t first, ConstView out, ConstView d_out,
                                    View d_x, float* d_theta) {
  const int64_t n = w.nodes, half = w.half(), width = w.width();
  for (int64_t pair = 0; pair < n * n; ++pair) {
    for_each_vector(half, [&](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(zero(), d_x.row(pair) + half + c);
      lanes.store(zero(), d_x.row(pair) + width + half + c);
    });
  }
  for_each_vector(half, [&](auto lanes, int64_t c) HWY_ATTR {
    const int64_t count = std::min(kLanes, half - c);
    const Vec theta = hn::Min(hn::Max(lanes.load(w.theta + c), zero()), splat(1));
    const hn::RebindToSigned<Tag> ints;
    const auto lane = hn::Min(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(count - 1)));
    Vec theta_sum = zero();
    for (int64_t u = 0; u < n; ++u) {
      for (int64_t v = 0; v < n; ++v) {
        const int64_t pair = u * n + v;
        const auto k = hn::ConvertTo(ints, lanes.load(w.winners.row(first + pair) + c));
        const auto place = k * hn::Set(ints, static_cast<int32_t>(width)) + lane;
        const Vec p = hn::GatherIndex(kTag, w.costs.row(first + u * n) + c, place);
        const Vec q = hn::GatherIndex(kTag, w.costs.row(first + v * n) + half + c, place);
        const Vec d_cost =
            hn::Neg(lanes.load(d_out.row(pair) + half + c) * lanes.load(out.row(pair) + half + c));
        const Vec slope = hn::MulAdd((splat(1) - theta) * splat(0.5F), one_if(p > q) + one_if(p >= q), theta);
        theta_sum = hn::MulAdd(d_cost, hn::Min(p, q), theta_sum);
        float d_p[kLanes], d_q[kLanes];
        int32_t winners[kLanes];
        Whole{}.store(d_cost * slope, d_p);
        Whole{}.store(d_cost * (splat(1) + theta - slope), d_q);
        hn::StoreU(k, ints, winners);
        float* const d_a = d_x.row(u * n) + half + c;
        float* const d_b = d_x.row(v) + width + half + c;
        for (int64_t i = 0; i < count; ++i) {
          d_a[winners[i] * d_x.stride + i] += d_p[i];
          d_b[winners[i] * n * d_x.stride + i] += d_q[i];
        }
      }
    }
    lanes.store(theta_sum, d_theta + c);
  });
}

void backward(const Witnesses& given, int64_t base, ConstView out, ConstView d_out, View d_judgments,
              float* d_theta) {
  const Witnesses w = given;
  const int64_t first = base * w.nodes, pairs = w.nodes * w.nodes, half = w.half();
  const ConstView x = w.judgments.row_range(first, pairs);
  const View d_x = d_judgments.row_range(first, pairs);
  pass_counts_back(w.nodes, x, w.gaps.row_range(first, pairs), d_out.row_range(first, pairs), d_x);
  pass_winners_back(w, first, out.row_range(first, pairs), d_out.row_range(first, pairs), d_x, d_theta);
  for (int64_t side = 0; side < 2 * pairs; ++side) {
    const float* const judged = x.data + side * w.width();
    float* const d = d_x.data + side * w.width();
    for_each_vector(half, [&](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(lanes.load(d + c) * sigmoid(lanes.load(judged + c)).slope, d + c);
      lanes.store(hn::Neg(lanes.load(d + half + c)) * sigmoid(hn::Neg(lanes.load(judged + half + c))).value,
                  d + half + c);
    });
  }
}

void pivot_logits(const Pivots& pivots, NodeRun nodes, View out) {
  const int64_t n = pivots.nodes, width = pivots.ends.cols / 2, first = nodes.base + nodes.first;
  for (int64_t k = 0; k < n; ++k) {
    for (int64_t from = first; from < first + nodes.count; ++from) {
      const float* const p = pivots.ends.row(from * n + k);
      for (int64_t v = 0; v < n; ++v) {
        const float* const q = pivots.ends.row((nodes.base + k) * n + v) + width;
        Vec sum = zero();
        for_each_vector(width, [&](auto lanes, int64_t c)
                                   HWY_ATTR { sum = hn::MulAdd(lanes.load(p + c), lanes.load(q + c), sum); });
        out.row(from * n + v)[k] = pivots.scale * sum_lanes(sum);
      }
    }
  }
}

void pivot_logits_backward(const Pivots& pivots, NodeRun nodes, ConstView d_out, View d_ends) {
  const int64_t n = pivots.nodes, width = pivots.ends.cols / 2;
  const auto pair = [&](int64_t from, int64_t to) { return (nodes.base + from) * n + to; };
  for (int64_t u = nodes.first; u < nodes.first + nodes.count; ++u) {
    for (int64_t v = 0; v < n; ++v) {
      for_each_vector(width, [&](auto lanes, int64_t c) HWY_ATTR {
        Vec d_p = zero(), d_q = zero();
        for (int64_t m = 0; m < n; ++m) {
          d_p = hn::MulAdd(splat(d_out.row(pair(u, m))[v]),
                           lanes.load(pivots.ends.row(pair(v, m)) + width + c), d_p);
          d_q = hn::MulAdd(splat(d_out.row(pair(m, v))[u]), lanes.load(pivots.ends.row(pair(m, u)) + c), d_q);
        }
        lanes.store(d_p * splat(pivots.scale), d_ends.row(pair(u, v)) + c);
        lanes.store(d_q * splat(pivots.scale), d_ends.row(pair(u, v)) + width + c);
      });
    }
  }
}

WitnessKernels witness_kernels() { return {judge, combine, backward, pivot_logits, pivot_logits_backward}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(witness_kernels);
WitnessKernels best_witness_kernels() { return HWY_DYNAMIC_DISPATCH(witness_kernels)(); }

}  // namespace napgnn::cpu
#endif
