// GATv2's logits and their gradients. Highway includes this once for each target.
#if defined(NAPGNN_PAIRS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_PAIRS_INL
#undef NAPGNN_PAIRS_INL
#else
#define NAPGNN_PAIRS_INL
#endif

#include "backend/pairs.hpp"
#include "cpu/scratch.hpp"
#include "cpu/simd/heads-inl.hpp"
#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

inline void pair_logits(Runs runs, const PairSources& pairs, float* out) {
  constexpr int64_t kAtOnce = 16;  // So many pairs stay in L1, and their logits are whole vectors.
  const int64_t width = pairs.own.cols;
  thread_local ThreadScratch memory;
  float* const activated = memory.floats(kAtOnce * width);
  const float* rows[kAtOnce];
  const float* directions[kAtOnce];
  for (int64_t i = 0; i < kAtOnce; ++i) {
    rows[i] = activated + i * width;
    directions[i] = pairs.direction;
  }
  for (int64_t first = 0, row = 0; first < runs.num_edges(); first += kAtOnce) {
    const int64_t count = std::min(kAtOnce, runs.num_edges() - first);
    for (int64_t e = first; e < first + count; ++e) {
      while (runs.offsets[row + 1] <= e) ++row;
      fetch_ahead(pairs.neighbors + e, runs.num_edges() - 1 - e, 0, width);
      const float* const own = pairs.own.row(row);
      const float* const neighbor = pairs.neighbors[e];
      const float* const features = pairs.edges ? pairs.edges[e] : nullptr;
      float* const target = activated + (e - first) * width;
      for_each_vector(width, [=](auto lanes, int64_t c) HWY_ATTR {
        Vec pair = lanes.load(own + c) + lanes.load(neighbor + c);
        if (features) pair += lanes.load(features + c);
        lanes.store(hn::Max(pair, pair * splat(kPairSlope)), target + c);
      });
    }
    head_dots(rows, directions, count, width, pairs.heads, out + first * pairs.heads);
  }
}

/// `kPlain` says that there are no edge features.
template <class Spreader, bool kPlain>
HWY_NOINLINE void pair_gradients_with(Runs runs, PairSources pairs, const float* d_logits, View d_own,
                                      float* const* d_edges, float* d_direction) {
  constexpr int kMostVectors = kPlain && kLanes == kMostLanes ? 4 : 2;  // Three registers each.
  for_each_panel<kMostVectors>(d_own.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    const auto direction = [=](int i) HWY_ATTR { return lanes.load(pairs.direction + column + i * kLanes); };
    Spreader spreads[kVectors];
    Vec of_direction[kVectors];
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) {
      spreads[i] = Spreader(column + i * kLanes, d_own.cols / pairs.heads, pairs.heads);
      of_direction[i] = zero();
    }
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      Vec own[kVectors];
      Vec sums[kVectors];
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        own[i] = lanes.load(pairs.own.row(row) + column + i * kLanes);
        sums[i] = zero();
      }
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
        fetch_ahead(pairs.neighbors + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
#pragma GCC unroll 4
        for (int i = 0; i < kVectors; ++i) {
          const int64_t c = column + i * kLanes;
          Vec pair = own[i] + lanes.load(pairs.neighbors[e] + c);
          if constexpr (!kPlain) pair += lanes.load(pairs.edges[e] + c);
          const Vec d_logit = spreads[i].spread(d_logits + e * pairs.heads);
          const Vec d_pair = hn::IfThenElse(pair < zero(), d_logit * splat(kPairSlope), d_logit);
          sums[i] += d_pair;
          of_direction[i] = hn::MulAdd(d_pair, pair, of_direction[i]);
          if (!kPlain && d_edges) lanes.store(d_pair * direction(i), d_edges[e] + c);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i)
        lanes.store(sums[i] * direction(i), d_own.row(row) + column + i * kLanes);
    }
    if (d_direction == nullptr) return;
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) lanes.store(of_direction[i], d_direction + column + i * kLanes);
  });
}

inline void pair_gradients(Runs runs, const PairSources& pairs, const float* d_logits, View d_own,
                           float* const* d_edges, float* d_direction) {
  with_spreader(d_own.cols, pairs.heads, [&]<class Spreader>(std::type_identity<Spreader>) HWY_ATTR {
    const auto kernel =
        pairs.edges ? pair_gradients_with<Spreader, false> : pair_gradients_with<Spreader, true>;
    kernel(runs, pairs, d_logits, d_own, d_edges, d_direction);
  });
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
