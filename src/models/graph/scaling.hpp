#pragma once

#include "models/graph/encoding.hpp"

namespace napgnn {

enum class Scaling {
  /// Each number by its shape, so that its unit does not matter. Two values become 0 and 1, a number that is
  /// mostly 0 keeps its zeros, a heavy tail is compressed, and the rest get mean 0 and deviation 1.
  kByShape,
  kStandard,   ///< All get mean 0 and deviation 1.
  kLargeOnly,  ///< Plan version 1: only those whose root mean square is above 3 do.
};

/// From the values in `rows`.
ColumnEncoding fit_column(const Column& column, const std::vector<int64_t>& rows, Scaling scaling);

/// The mean size of a single number on those rows, or 1 if that is 0.
double mean_magnitude(const Column& column, const std::vector<int64_t>& rows);

}  // namespace napgnn
