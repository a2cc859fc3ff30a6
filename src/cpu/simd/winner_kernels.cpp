#include "cpu/simd/winner_kernels.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/winner_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec as_bits(int32_t number) {
  return hn::BitCast(kTag, hn::Set(hn::RebindToSigned<Tag>(), number));
}

template <bool kLargest>
HWY_INLINE Vec better(Vec a, Vec b) {
  return kLargest ? hn::Max(a, b) : hn::Min(a, b);
}

/// The lanes in which any of these senders has a NaN become one, with no winner.
template <class Lanes>
HWY_NOINLINE void spread_nans(const int32_t* senders, int64_t count, ConstView nodes, Lanes lanes, float* out,
                              float* winners) {
  for (int64_t e = 0; e < count; ++e) {
    const Vec message = lanes.load(nodes.row(senders[e]));
    lanes.store(hn::IfThenElse(hn::IsNaN(message), message, lanes.load(out)), out);
    if (winners)
      lanes.store(hn::IfThenElse(hn::IsNaN(message), as_bits(kNoWinner), lanes.load(winners)), winners);
  }
}

template <bool kLargest, int kVectors, class Lanes>
HWY_INLINE void select_panel(Runs runs, const int32_t* senders, ConstView nodes, Lanes lanes, View out,
                             View winners) {
  for (int64_t row = 0; row < runs.num_rows; ++row) {
    const int64_t first = runs.offsets[row];
    const int64_t last = runs.offsets[row + 1];
    Vec best[kVectors];
    Vec second[kVectors];
    Vec winner[kVectors];
    Vec sum[kVectors];  // The cheapest way to notice a NaN.
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) {
      best[i] = second[i] = splat(kLargest ? -INFINITY : INFINITY);
      winner[i] = sum[i] = zero();
    }
    for (int64_t e = first; e < last; ++e) {
      const float* const source = nodes.row(senders[e]);
      const Vec sender = as_bits(senders[e]);
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        const Vec message = lanes.load(source + i * kLanes);
        winner[i] = hn::IfThenElse(kLargest ? message > best[i] : message < best[i], sender, winner[i]);
        second[i] = better<kLargest>(second[i], better<!kLargest>(best[i], message));
        best[i] = better<kLargest>(best[i], message);
        sum[i] += message;
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) {
      float* const result = out.row(row) + i * kLanes;
      float* const who = winners ? winners.row(row) + i * kLanes : nullptr;
      lanes.store(first == last ? zero() : best[i], result);
      if (who)
        lanes.store(
            hn::IfThenElse(second[i] == best[i], as_bits(first == last ? kNoWinner : kTied), winner[i]), who);
      if (!hn::AllFalse(kTag, hn::IsNaN(sum[i])))
        spread_nans(senders + first, last - first, nodes.column_range(i * kLanes, kLanes), lanes, result,
                    who);
    }
  }
}

template <bool kLargest>
HWY_NOINLINE void select_with(Runs runs, const int32_t* senders, ConstView nodes, View out, View winners) {
  for_each_panel<kLanes == kMostLanes ? 4 : 2>(out.cols, [=](auto vectors, auto lanes, int64_t c) HWY_ATTR {
    select_panel<kLargest, decltype(vectors)::value>(runs, senders, nodes.column_range(c, 0), lanes,
                                                     out.column_range(c, 0), winners.column_range(c, 0));
  });
}

void select(bool largest, Runs runs, const int32_t* senders, ConstView nodes, View out, View winners) {
  (largest ? select_with<true> : select_with<false>)(runs, senders, nodes, out, winners);
}

/// Divides the gradient of a row's tied elements among the senders that equal them.
HWY_NOINLINE void share_ties(const int32_t* senders, int64_t count, ConstView nodes, const float* out,
                             const float* winners, const float* d_out, View d_nodes) {
  for_each_vector(nodes.cols, [&](auto lanes, int64_t c) HWY_ATTR {
    const hn::RebindToSigned<Tag> ints;
    const auto tied =
        hn::RebindMask(kTag, hn::BitCast(ints, lanes.load(winners + c)) == hn::Set(ints, kTied));
    const Vec best = hn::IfThenElse(tied, lanes.load(out + c), splat(NAN));
    Vec ties = zero();
    for (int64_t e = 0; e < count; ++e)
      ties += hn::IfThenElseZero(lanes.load(nodes.row(senders[e]) + c) == best, splat(1));
    const Vec share = lanes.load(d_out + c) / ties;
    for (int64_t e = 0; e < count; ++e) {
      float* const target = d_nodes.row(senders[e]) + c;
      lanes.store(
          lanes.load(target) + hn::IfThenElseZero(lanes.load(nodes.row(senders[e]) + c) == best, share),
          target);
    }
  });
}

void scatter(const Csr& incoming, ConstView nodes, ConstView out, ConstView winners, ConstView d_out,
             View d_nodes) {
  constexpr int64_t kLookAhead = 8;
  for (int64_t row = 0; row < out.rows; ++row) {
    if (row + kLookAhead < out.rows) {
      __builtin_prefetch(winners.row(row + kLookAhead));
      __builtin_prefetch(d_out.row(row + kLookAhead));
    }
    bool has_ties = false;
    for (int64_t c = 0; c < out.cols; ++c) {
      const auto winner = std::bit_cast<int32_t>(winners.row(row)[c]);
      if (winner >= 0) d_nodes.row(winner)[c] += d_out.row(row)[c];
      has_ties |= winner == kTied;
    }
    if (!has_ties) continue;
    share_ties(incoming.neighbors + incoming.offsets[row], incoming.degree(row), nodes, out.row(row),
               winners.row(row), d_out.row(row), d_nodes);
  }
}

WinnerKernels winner_kernels() { return {select, scatter}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(winner_kernels);
WinnerKernels best_winner_kernels() { return HWY_DYNAMIC_DISPATCH(winner_kernels)(); }

}  // namespace napgnn::cpu
#endif
