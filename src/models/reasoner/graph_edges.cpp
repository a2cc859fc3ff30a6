#include "models/reasoner/graph_edges.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"

namespace napgnn {
namespace {

/// Null if each is 1.
const float* checked_weights(const Dataset& data, Weights kind, const Notify& notify) {
  if (kind == Weights::kNone) return nullptr;
  const auto column = std::ranges::find(data.edge_columns, Role::kWeight, &Column::role);
  if (column == data.edge_columns.end()) {
    notify(
        data.source + " has no edge weights, so each is 1" +
        (data.edge_columns.empty() ? "" : "; --weight can name one of " + join(names_of(data.edge_columns))));
    return nullptr;
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const float weight = column->numbers[e];
    const bool fits = weight > 0 || (weight == 0 ? kind == Weights::kNotNegative : kind == Weights::kNotZero);
    if (fits && std::isfinite(weight)) continue;
    fail(data.source, "the edge from '", id_at(data.node_ids, data.src[e]), "' to '",
         id_at(data.node_ids, data.dst[e]), "' has the weight ", weight, "; expected a finite number ",
         kind == Weights::kPositive  ? "above 0"
         : kind == Weights::kNotZero ? "other than 0"
                                     : "of at least 0");
  }
  return column->numbers.data();
}

void check_acyclic(const Dataset& data, const clrs::Adjacency& graph) {
  std::vector<int> waiting(graph.num_nodes());
  for (const clrs::Arc& arc : graph.arcs()) ++waiting[arc.to];
  std::vector<int> free;
  for (int node = 0; node < graph.num_nodes(); ++node) {
    if (waiting[node] == 0) free.push_back(node);
  }
  for (size_t next = 0; next < free.size(); ++next) {
    for (const clrs::Arc& arc : graph.from(free[next])) {
      if (--waiting[arc.to] == 0) free.push_back(arc.to);
    }
  }
  if (free.size() < waiting.size())
    fail(data.source, "the graph has a cycle, and the algorithm needs a directed one with none");
}

}  // namespace

clrs::Adjacency edges_of(const Dataset& data, clrs::GraphShape shape, Weights weights, const Notify& notify) {
  const float* const numbers = checked_weights(data, weights, notify);
  const bool both_ways = !data.directed || shape == clrs::GraphShape::kUndirected;
  if (data.directed && both_ways)
    notify("the algorithm is for undirected graphs, so each edge counts both ways");
  std::vector<clrs::Edge> arcs;
  arcs.reserve(data.num_edges() * (both_ways ? 2 : 1));
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const double weight = numbers != nullptr ? numbers[e] : 1;
    arcs.push_back({data.src[e], data.dst[e], weight});
    if (both_ways) arcs.push_back({data.dst[e], data.src[e], weight});
  }
  clrs::Adjacency graph = clrs::Adjacency::of_arcs(static_cast<int>(data.num_nodes()), arcs);
  if (shape == clrs::GraphShape::kAcyclic) check_acyclic(data, graph);
  return graph;
}

int64_t count_one_way(const clrs::Adjacency& graph) {
  int64_t count = 0;
  for (int u = 0; u < graph.num_nodes(); ++u) {
    for (const clrs::Arc& arc : graph.from(u)) count += graph.find(arc.to, u) == nullptr ? 1 : 0;
  }
  return count;
}

}  // namespace napgnn
