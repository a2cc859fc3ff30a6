#include "cuda/cuda_backend.hpp"
#include "cuda/elements.cuh"

namespace napgnn::gpu {

void CudaBackend::column_dots(ConstView x, const float* center, ConstView y, float* out) {
  const Buffer<float> buffer(*this, x.rows * x.cols);
  const View terms = buffer.view(x.rows, x.cols);
  for_each_element(stream, "column_dots", terms, [=] __device__(int64_t row, int64_t c) {
    const float gap = x.row(row)[c] - center[c];
    terms.row(row)[c] = gap * (y.data != nullptr ? y.row(row)[c] : gap);
  });
  column_sums(terms, out);
}

void CudaBackend::mix_columns(const ColumnMix& given, View out) {
  const ColumnMix mix = given;
  for_each_element(stream, "mix_columns", out, [=] __device__(int64_t row, int64_t c) {
    const float sum = fmaf(mix.x.row(row)[c] - mix.center[c], mix.gain[c], mix.bias[c]);
    out.row(row)[c] = mix.y_gain != nullptr ? fmaf(mix.y.row(row)[c], mix.y_gain[c], sum) : sum;
  });
}

void CudaBackend::scale_rows(ConstView x, const float* factors, View out) {
  for_each_element(stream, "scale_rows", out, [=] __device__(int64_t row, int64_t c) {
    out.row(row)[c] = x.row(row)[c] * factors[row];
  });
}

}  // namespace napgnn::gpu
