// A stage of a chain is a product and one kernel over its rows, which also adds the bias and finds its
// gradient. So a kept product lacks the bias. What a stage hands to the next is not kept, but worked out
// again.

#include "cuda/cuda_backend.hpp"

namespace napgnn::gpu {
namespace {

/// A matrix between two steps, whose rows start with whole packs whatever its width.
struct Between {
  std::unique_ptr<Buffer<float>> buffer;

  View renew(Backend& backend, int64_t rows, int64_t cols) {
    buffer.reset();
    buffer = std::make_unique<Buffer<float>>(backend, rows * aligned_stride(cols));
    return {buffer->data(), rows, cols, aligned_stride(cols)};
  }
};

RowPass pass_of(const RowStage& stage, ConstView input) {
  return {stage.transform, input, stage.weight ? stage.bias : nullptr, stage.moments};
}

}  // namespace

void CudaBackend::chain(const RowChain& chain, ConstView residual, View out) {
  Between product_memory, result_memory;
  ConstView x = chain.x;
  for (const RowStage& stage : chain.stages) {
    if (stage.weight) {
      const AlignedInput weight(*this, stage.weight, packs_align(x));
      const Product product = {.a = x, .b = weight.view, .transpose_b = true, .precision = chain.precision};
      if (!stage.transforms) {
        multiply(product, {stage.bias, out.rows, out.cols, 0}, out);
        return;
      }
      const View target =
          stage.product ? stage.product : product_memory.renew(*this, x.rows, stage.weight.rows);
      multiply(product, {}, target);
      x = target;
    }
    const bool last = &stage == &chain.stages.back();
    const View result = last ? out : result_memory.renew(*this, x.rows, x.cols);
    run_pass(pass_of(stage, x), last ? residual : ConstView(), result);
    x = result;
  }
}

void CudaBackend::chain_backward(const RowChain& chain, ConstView d_out, ConstView addend, View d_x,
                                 std::span<const RowStageGrads> grads) {
  const int64_t rows = d_out.rows;
  const auto find_weight_gradient = [&](size_t s, ConstView d_product, ConstView input) {
    if (grads[s].weight == nullptr) return;
    matmul({.a = d_product, .b = input, .transpose_a = true, .precision = chain.precision},
           {grads[s].weight, d_product.cols, input.cols, input.cols});
  };
  Between gradient_memory[2], again_memory;
  ConstView gradient = d_out;  // Of the result of stage s, and then of its product.
  ConstView later;             // Of the product of stage s + 1.
  for (size_t s = chain.stages.size(); s-- > 0;) {
    const RowStage& stage = chain.stages[s];
    if (stage.transforms) {
      const View again = later ? again_memory.renew(*this, rows, gradient.cols) : View();
      // A gradient that this function made is overwritten.
      const View d_product =
          !stage.weight && d_x && !addend ? d_x
          : later ? View{gradient_memory[s % 2].buffer->data(), rows, gradient.cols, gradient.stride}
                  : gradient_memory[s % 2].renew(*this, rows, gradient.cols);
      run_pass_backward(pass_of(stage, stage.weight ? ConstView(stage.product) : chain.x),
                        {gradient, d_product, again, grads[s].bias, grads[s].norm_gain, grads[s].norm_bias});
      if (later) find_weight_gradient(s + 1, later, again);
      gradient = d_product;
    } else if (grads[s].bias != nullptr) {
      column_sums(gradient, grads[s].bias);
    }
    if (!stage.weight) {
      if (d_x && addend) add(addend, gradient, d_x);
      return;
    }
    if (s == 0) find_weight_gradient(0, gradient, chain.x);
    const View d_input = s == 0 ? d_x : gradient_memory[(s - 1) % 2].renew(*this, rows, stage.weight.cols);
    if (!d_input) return;
    const AlignedInput weight(*this, stage.weight, packs_align(d_input));
    multiply({.a = gradient, .b = weight.view, .precision = chain.precision}, s == 0 ? addend : ConstView(),
             d_input);
    later = gradient;
    gradient = d_input;
  }
}

}  // namespace napgnn::gpu
