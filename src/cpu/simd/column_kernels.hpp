#pragma once

#include "backend/formulas.hpp"

namespace napgnn::cpu {

/// Those of the Backend, for one task's rows.
struct ColumnKernels {
  void (*column_dots)(ConstView x, const float* center, ConstView y, float* out);
  void (*mix_columns)(const ColumnMix& mix, View out);
  void (*scale_rows)(ConstView x, const float* factors, View out);
};

ColumnKernels best_column_kernels();

}  // namespace napgnn::cpu
