#include "cpu/simd/column_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/column_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

void column_dots(ConstView x, const float* center, ConstView y, float* out) {
  for_each_vector(x.cols, [=](auto lanes, int64_t c) HWY_ATTR {
    const Vec middle = lanes.load(center + c);
    Vec sum = zero();
    for (int64_t row = 0; row < x.rows; ++row) {
      const Vec gap = lanes.load(x.row(row) + c) - middle;
      sum = hn::MulAdd(gap, y.data != nullptr ? lanes.load(y.row(row) + c) : gap, sum);
    }
    lanes.store(sum, out + c);
  });
}

void mix_columns(const ColumnMix& given, View out) {
  const ColumnMix mix = given;  // A copy, which no store can alias.
  for (int64_t row = 0; row < out.rows; ++row) {
    for_each_vector(out.cols, [=](auto lanes, int64_t c) HWY_ATTR {
      Vec sum = hn::MulAdd(lanes.load(mix.x.row(row) + c) - lanes.load(mix.center + c),
                           lanes.load(mix.gain + c), lanes.load(mix.bias + c));
      if (mix.y_gain != nullptr)
        sum = hn::MulAdd(lanes.load(mix.y.row(row) + c), lanes.load(mix.y_gain + c), sum);
      lanes.store(sum, out.row(row) + c);
    });
  }
}

void scale_each_row(ConstView x, const float* factors, View out) {
  for (int64_t row = 0; row < out.rows; ++row) {
    const Vec factor = splat(factors[row]);
    for_each_vector(out.cols, [=](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(lanes.load(x.row(row) + c) * factor, out.row(row) + c);
    });
  }
}

ColumnKernels column_kernels() { return {column_dots, mix_columns, scale_each_row}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(column_kernels);
ColumnKernels best_column_kernels() { return HWY_DYNAMIC_DISPATCH(column_kernels)(); }

}  // namespace napgnn::cpu
#endif
