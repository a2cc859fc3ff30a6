#include <algorithm>

#include "backend/clipping.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/flat_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

template <class Operation>
HWY_INLINE void combine(ConstView a, ConstView b, View out, const Operation& operation) {
  // Contiguous matrices count as one long row, so that narrow ones still fill the vectors.
  const bool contiguous = a.stride == a.cols && b.stride == b.cols && out.stride == out.cols;
  for (int64_t row = 0; row < (contiguous ? 1 : out.rows); ++row) {
    for_each_vector(contiguous ? out.size() : out.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(operation(lanes.load(a.row(row) + c), lanes.load(b.row(row) + c)), out.row(row) + c);
    });
  }
}

void scale(ConstView x, float factor, View out) {
  combine(x, x, out, [factor](Vec a, Vec) HWY_ATTR { return a * splat(factor); });
}

void add(ConstView a, ConstView b, View out) {
  combine(a, b, out, [](Vec x, Vec y) HWY_ATTR { return x + y; });
}

void divide(ConstView a, ConstView b, View out) {
  combine(a, b, out, [](Vec x, Vec y) HWY_ATTR { return x / y; });
}

void add_column_sums(ConstView x, float* out) {
  // Eight rows at a time read memory nearly in order, and store an eighth as often.
  constexpr int64_t kRows = 8;
  for (int64_t first = 0; first < x.rows; first += kRows) {
    const int64_t last = std::min(x.rows, first + kRows);
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      Vec sum = zero();
      for (int64_t row = first; row < last; ++row) sum += lanes.load(x.row(row) + c);
      lanes.store(lanes.load(out + c) + sum, out + c);
    });
  }
}

void column_sums(ConstView x, float* out) {
  std::fill_n(out, x.cols, 0.F);
  add_column_sums(x, out);
}

float sum_of_squares(const float* x, int64_t count) {
  Vec sum = zero();
  for_each_vector(count, [&](auto lanes, int64_t i) HWY_ATTR {
    const Vec value = lanes.load(x + i);
    sum = hn::MulAdd(value, value, sum);
  });
  return sum_lanes(sum);
}

void adam(const AdamSlot& slot, const AdamStep& step, int64_t first, int64_t count) {
  const Vec clip = splat(clip_factor(slot, step));
  for_each_vector(count, [clip, slot, step, first](auto lanes, int64_t offset) HWY_ATTR {
    const int64_t i = first + offset;
    const Vec value = lanes.load(slot.value + i);
    const Vec grad = hn::MulAdd(splat(step.l2), value, lanes.load(slot.grad + i) * clip);
    const Vec mean = hn::MulAdd(splat(step.beta1), lanes.load(slot.mean + i), splat(1 - step.beta1) * grad);
    const Vec variance =
        hn::MulAdd(splat(step.beta2), lanes.load(slot.variance + i), splat(1 - step.beta2) * grad * grad);
    const Vec spread = hn::Sqrt(variance * splat(step.variance_correction)) + splat(step.epsilon);
    lanes.store(mean, slot.mean + i);
    lanes.store(variance, slot.variance + i);
    lanes.store(hn::NegMulAdd(splat(step.step_size), mean / spread, value * splat(step.shrink)),
                slot.value + i);
  });
}

FlatKernels flat_kernels() {
  const char* const target = HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
  return {target, scale, add, divide, column_sums, add_column_sums, sum_of_squares, adam};
}

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(flat_kernels);
FlatKernels best_flat_kernels() { return HWY_DYNAMIC_DISPATCH(flat_kernels)(); }

}  // namespace napgnn::cpu
#endif
