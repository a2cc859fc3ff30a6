#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Orders the rows of the edges by their inputs and weight. The label and attributes do not count.
class EdgeOrder {
 public:
  explicit EdgeOrder(const Dataset& data) {
    for (const Column& column : data.edge_columns) {
      if (column.role != Role::kAttribute && !column.is_label()) columns_.push_back(&column);
    }
  }

  bool operator()(int64_t a, int64_t b) const {
    for (const Column* column : columns_) {
      for (int64_t c = 0; c < column->width; ++c) {
        if (key(*column, a, c) != key(*column, b, c)) return key(*column, a, c) < key(*column, b, c);
      }
    }
    return false;
  }

  /// Equal for rows that are equal in this order.
  uint64_t digest(int64_t row) const {
    uint64_t state = 0;
    for (const Column* column : columns_) {
      for (int64_t c = 0; c < column->width; ++c)
        state = random_word(state, std::bit_cast<uint64_t>(key(*column, row, c)));
    }
    return state;
  }

 private:
  static double key(const Column& column, int64_t row, int64_t c) {
    if (column.categorical) return column.codes[row];
    const double value = column.exact(row * column.width + c);
    return std::isnan(value) ? -HUGE_VAL : value + 0.0;  // The sum turns -0 into 0.
  }

  std::vector<const Column*> columns_;
};

}  // namespace napgnn
