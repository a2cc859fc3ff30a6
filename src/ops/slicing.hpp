#pragma once

// Cutting and joining matrices. A result that would equal its argument is that argument.

#include <vector>

#include "ops/tensor.hpp"

namespace napgnn {

Tensor take_rows(const Tensor& x, int64_t first, int64_t count);
Tensor take_columns(const Tensor& x, int64_t first, int64_t count);

/// At least one part, all as wide, one below the other.
Tensor join_rows(const std::vector<Tensor>& parts);
/// At least one part, all as tall, side by side.
Tensor join_columns(const std::vector<Tensor>& parts);

/// The same numbers, in the same order.
Tensor reshaped(const Tensor& x, int64_t rows, int64_t cols);
/// A column, as `rows` rows.
Tensor fold_column(const Tensor& column, int64_t rows);

/// The sum of all the elements of x * weights, as [1, 1]. The weights get no gradient.
Tensor weighted_sum(const Tensor& x, const Tensor& weights);

}  // namespace napgnn
