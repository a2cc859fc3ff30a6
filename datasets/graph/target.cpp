#include "datasets/graph/target.hpp"

#include <numeric>

#include "datasets/graph/columns.hpp"

namespace napgnn {

std::vector<int64_t> Target::offsets(const Dataset& data) const {
  if (level != Level::kGraph) return has_two_ends() ? file_edges(data).edge_offsets : data.node_offsets;
  std::vector<int64_t> each(data.node_offsets.size());
  std::iota(each.begin(), each.end(), 0);
  return each;
}

int64_t Target::rows(const Dataset& data) const {
  if (has_two_ends()) return file_edges(data).num_edges();
  return level == Level::kNode ? data.num_nodes() : data.num_graphs();
}

const std::vector<Column>& Target::columns(const Dataset& data) const {
  if (has_two_ends()) return file_edges(data).edge_columns;
  return level == Level::kNode ? data.node_columns : data.graph_columns;
}

std::string Target::id(const Dataset& data, int64_t row) const {
  if (!has_two_ends()) return id_at(level == Level::kNode ? data.node_ids : data.graph_ids, row);
  const Dataset& edges = file_edges(data);
  return id_at(data.node_ids, edges.src[row]) + " -> " + id_at(data.node_ids, edges.dst[row]);
}

}  // namespace napgnn
