#include <type_traits>

#include "backend/pairs.hpp"
#include "backend/reducers.hpp"
#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/edge_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/heads-inl.hpp"
#include "cpu/simd/messages-inl.hpp"
#include "cpu/simd/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

template <class Factors>
HWY_NOINLINE void weighted_sums_with(Runs runs, Sources sources, const float* factors, int64_t heads,
                                     bool accumulate, View out) {
  for_each_panel<8>(out.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    [[maybe_unused]] Factors spreads[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) spreads[i] = Factors(column + i * kLanes, out.cols / heads, heads);
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      float* const target = out.row(row) + column;
      Vec sums[kVectors];
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) sums[i] = accumulate ? lanes.load(target + i * kLanes) : zero();
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
        fetch_ahead(sources + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
        const float* const source = as_base(sources[e] + column);
#pragma GCC unroll 8
        for (int i = 0; i < kVectors; ++i) {
          if constexpr (std::is_same_v<Factors, NoFactors>) {
            sums[i] += lanes.load(source + i * kLanes);
          } else {
            sums[i] =
                hn::MulAdd(spreads[i].spread(factors + e * heads), lanes.load(source + i * kLanes), sums[i]);
          }
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) lanes.store(sums[i], target + i * kLanes);
    }
  });
}

void weighted_sums(Runs runs, Sources sources, const float* head_factors, int64_t heads, bool accumulate,
                   View out) {
  if (head_factors == nullptr)
    return weighted_sums_with<NoFactors>(runs, sources, nullptr, 1, accumulate, out);
  with_spreader(out.cols, heads, [&]<class Spreader>(std::type_identity<Spreader>) HWY_ATTR {
    weighted_sums_with<Spreader>(runs, sources, head_factors, heads, accumulate, out);
  });
}

void scaled_copies(Sources sources, const float* head_factors, int64_t num_edges, int64_t width,
                   int64_t heads, bool accumulate, float* const* targets) {
  const int64_t head_width = width / heads;
  for (int64_t e = 0; e < num_edges; ++e) {
    for (int64_t head = 0; head < heads; ++head) {
      const Vec factor = splat(head_factors ? head_factors[e * heads + head] : 1.F);
      const float* const source = sources[e] + head * head_width;
      float* const target = targets[e] + head * head_width;
      for_each_vector(head_width, [=](auto lanes, int64_t c) HWY_ATTR {
        lanes.store(hn::MulAdd(factor, lanes.load(source + c), accumulate ? lanes.load(target + c) : zero()),
                    target + c);
      });
    }
  }
}

EdgeKernels edge_kernels() {
  return {head_dots,
          weighted_sums,
          scaled_copies,
          select,
          message_gradients<true>,
          squared_gaps,
          message_gradients<false>,
          pair_logits,
          pair_gradients};
}

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(edge_kernels);
EdgeKernels best_edge_kernels() { return HWY_DYNAMIC_DISPATCH(edge_kernels)(); }

}  // namespace napgnn::cpu
#endif
