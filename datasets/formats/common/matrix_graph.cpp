#include "datasets/formats/common/matrix_graph.hpp"

#include <algorithm>

#include "datasets/graph/columns.hpp"

namespace napgnn {

Dataset graph_of_matrix(std::vector<MatrixEntry> entries, int64_t nodes) {
  std::vector<MatrixEntry> transposed = entries;
  for (MatrixEntry& entry : transposed) std::swap(entry.row, entry.column);
  for (std::vector<MatrixEntry>* all : {&entries, &transposed})
    std::stable_sort(all->begin(), all->end(), [](const MatrixEntry& a, const MatrixEntry& b) {
      return std::pair(a.row, a.column) < std::pair(b.row, b.column);
    });
  Dataset data = {.directed = entries != transposed};
  std::vector<double> weights;
  for (const MatrixEntry& entry : entries) {
    if (!data.directed && entry.row > entry.column) continue;
    data.src.push_back(entry.row);
    data.dst.push_back(entry.column);
    weights.push_back(entry.value);
  }
  data.node_offsets.push_back(nodes);
  data.edge_offsets.push_back(data.num_edges());
  if (std::count(weights.begin(), weights.end(), 1) < std::ssize(weights))
    data.edge_columns.push_back(Column::of_doubles(kWeightName, Role::kWeight, 1, std::move(weights)));
  return data;
}

}  // namespace napgnn
