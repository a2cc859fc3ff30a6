#pragma once

#include <vector>

#include "napgnn/dataset.hpp"

namespace napgnn {

struct MatrixEntry {
  int32_t row = 0, column = 0;
  double value = 1;

  auto operator<=>(const MatrixEntry&) const = default;
};

/// An edge from each entry's row to its column, whose value is the weight unless all are 1. A symmetric
/// matrix gives an undirected graph, with each edge once.
Dataset graph_of_matrix(std::vector<MatrixEntry> entries, int64_t nodes);

}  // namespace napgnn
