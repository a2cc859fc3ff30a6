// The operations on whole matrices, as jobs, and as calls of cuBLAS where a product is large.

#include "cuda/cuda_backend.hpp"

namespace napgnn::gpu {
namespace {

/// Multiplications, counted in whole tiles. The GPU does about this many in the time of one launch.
constexpr int64_t kLargestSmallProduct = int64_t{1} << 26;
/// A tile is one block's work, so a deeper one would keep the rest of the GPU waiting.
constexpr int64_t kDeepestRun = 512;
/// A weight's gradient has few tiles and is very deep. Nothing waits for it, so a second pass costs little.
constexpr int64_t kGradientRun = 128;

MapJob map_job(MapJob::Step step, ConstView a, ConstView b, View out) {
  // Contiguous matrices count as one long row, so that packs fit more often and no thread has to divide.
  if (a.stride == a.cols && b.stride == b.cols && out.stride == out.cols) {
    a = {a.data, 1, out.size(), 0};
    b = {b.data, 1, out.size(), 0};
    out = {out.data, 1, out.size(), 0};
  }
  return {.step = step, .a = a, .b = b, .out = out, .widest = packs_fit(out.cols, a, b, out)};
}

}  // namespace

void CudaBackend::fill(float value, View out) {
  MapJob job = map_job(MapJob::Step::kFill, {}, {}, out);
  job.value = value;
  jobs.push(job);
}

void CudaBackend::scale(ConstView x, const float* factor, View out) {
  MapJob job = map_job(MapJob::Step::kScale, x, {}, out);
  job.c = factor;
  jobs.push(job);
}

void CudaBackend::add(ConstView a, ConstView b, View out) {
  jobs.push(map_job(MapJob::Step::kAdd, a, b, out));
}

void CudaBackend::divide(ConstView a, ConstView b, View out) {
  jobs.push(map_job(MapJob::Step::kDivide, a, b, out));
}

void CudaBackend::transpose_matrix(ConstView x, View out) {
  jobs.push(MapJob{.step = MapJob::Step::kTranspose, .a = x, .out = out});
}

void CudaBackend::elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) {
  jobs.push(MapJob{.step = MapJob::Step::kFormula,
                   .a = as_row(in.a, count),
                   .b = as_row(in.b, count),
                   .out = as_row(out, count),
                   .c = in.c,
                   .formula = formula});
}

void CudaBackend::sum_columns(ConstView x, float* out, bool accumulate) {
  const bool widest = packs_fit(x.cols, x, out);
  const TilePlan plan = TilePlan::of(x.rows, x.cols, widest ? kWidestPack : 1);
  if (plan.tiles == 1) return jobs.push(ColumnSumsJob{plan, x, as_row(out, x.cols), accumulate, widest});
  const Buffer<float> buffer(*this, plan.tiles * x.cols);
  jobs.push(ColumnSumsJob{plan, x, buffer.view(plan.tiles, x.cols), false, widest});
  sum_columns(buffer.view(plan.tiles, x.cols), out, accumulate);
}

void CudaBackend::matmul(const Product& product, View out) {
  // A stride of 0 repeats the row.
  multiply(product, product.accumulate ? ConstView(out) : ConstView{product.bias, out.rows, out.cols, 0},
           out);
}

bool CudaBackend::multiply(const Product& product, ConstView addend, View out, ProductEnd end) {
  if (out.size() == 0) return true;
  ProductJob job = {product.a,           product.b,           addend,     out, end.gate, 0,
                    product.transpose_a, product.transpose_b, end.rectify};
  const int64_t depth = job.depth();
  const bool small = job.tiles() * depth <= kLargestSmallProduct / ProductJob::kTile / ProductJob::kTile;
  const bool is_gradient = product.transpose_a && depth > kGradientRun && out.stride == out.cols &&
                           (!addend || addend.data == out.data);
  if (small && is_gradient) {
    const int64_t runs = divide_up(depth, kGradientRun);
    const Buffer<float> partial(*this, runs * out.size());
    jobs.push(ProductJob{.a = product.a,
                         .b = product.b,
                         .out = partial.view(runs * out.rows, out.cols),
                         .run_depth = kGradientRun,
                         .transpose_a = true,
                         .transpose_b = product.transpose_b});
    sum_columns(partial.view(runs, out.size()), out.data, static_cast<bool>(addend));
    return false;
  }
  if (small && depth <= kDeepestRun) {
    job.run_depth = static_cast<int>(depth);
    jobs.push(job);
    return true;
  }
  if (addend && addend.data != out.data) scale(addend, nullptr, out);
  Product rest = product;
  rest.accumulate = static_cast<bool>(addend);
  blas().multiply(stream.after(product.a, product.b, out), rest, out);
  return false;
}

}  // namespace napgnn::gpu
