#pragma once

#include "ops/tensor.hpp"

namespace napgnn {

/// The steps of transform_rows, in their order. Each is skipped by default.
struct RowSteps {
  /// [1, cols] each: a LayerNorm, with the population variance and epsilon under the root.
  Tensor gain, bias;
  float epsilon = 1e-5F;
  Activation activation = Activation::kIdentity;
  Dropout dropout;
  Tensor residual;
};

/// residual + dropout(activation(layer_norm(x))) in one pass. Only x is kept for the backward pass.
Tensor transform_rows(const Tensor& x, const RowSteps& steps);

/// Throws unless the steps fit a matrix of that shape.
RowTransform checked_transform(Backend& backend, const RowSteps& steps, int64_t rows, int64_t cols);

}  // namespace napgnn
