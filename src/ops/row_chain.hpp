#pragma once

#include <vector>

#include "ops/row_transform.hpp"

namespace napgnn {

/// transform_rows(linear(x, weight, bias), steps)
struct DenseStage {
  Tensor weight, bias;  ///< Only the first stage may lack a weight.
  RowSteps steps;       ///< Only the last may have a residual.
};

/// The stages one after another, fused as far as the back end can. It keeps x and each product.
Tensor chain_rows(const Tensor& x, std::vector<DenseStage> stages);

}  // namespace napgnn
