#pragma once

// Products and row transforms, one after another. No row depends on another, so a back end can take a tile of
// rows through all of them while it is in the cache.

#include <span>

#include "backend/arguments.hpp"

namespace napgnn {

/// transform(x times the transpose of weight, plus bias). Only the first stage may lack the product, and only
/// the last the transform.
struct RowStage {
  ConstView weight;  ///< [out, in]
  const float* bias = nullptr;
  bool transforms = false;
  RowTransform transform;

  // All that the backward pass keeps, for a stage that transforms. Absent if there will be no such pass.
  View product;
  View moments;  ///< As in Backend::transform_rows.
};

struct RowChain {
  std::span<const RowStage> stages;
  ConstView x;
  Precision precision = Precision::kFloat32;
};

/// Gradients to overwrite, all contiguous. A null one is not wanted.
struct RowStageGrads {
  float *weight = nullptr, *bias = nullptr;
  float *norm_gain = nullptr, *norm_bias = nullptr;
};

}  // namespace napgnn
