#pragma once

#include "ops/tensor.hpp"

namespace napgnn {

/// [1, cols] each. They get no gradient.
struct ColumnMoments {
  Tensor mean, variance;
};

/// Of x's columns. The variance is that of the population.
Tensor column_means(const Tensor& x);
ColumnMoments column_moments(const Tensor& x);

/// gain (x - mean) / sqrt(variance + epsilon) + bias. If `of_x`, the moments are x's own, and the gradient of
/// x allows for that.
Tensor batch_norm(const Tensor& x, const Tensor& gain, const Tensor& bias, const ColumnMoments& moments,
                  bool of_x, float epsilon = 1e-5F);

}  // namespace napgnn
