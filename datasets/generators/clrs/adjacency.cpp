#include "datasets/generators/clrs/adjacency.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace napgnn::clrs {

Adjacency::Adjacency(const Square<double>& weights) : offsets_(weights.n + 1) {
  for (int u = 0; u < weights.n; ++u) {
    for (int v = 0; v < weights.n; ++v) {
      if (weights(u, v) != 0) arcs_.push_back({v, weights(u, v)});
    }
    offsets_[u + 1] = std::ssize(arcs_);
  }
}

Adjacency::Adjacency(int num_nodes, const std::vector<Edge>& edges)
    : offsets_(num_nodes + 1, 1), arcs_(2 * edges.size() + num_nodes) {
  offsets_[0] = 0;
  for (const Edge& edge : edges) {
    ++offsets_[edge.u + 1];
    ++offsets_[edge.v + 1];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  std::vector<int64_t> next = offsets_;
  for (const Edge& edge : edges) {
    arcs_[next[edge.u]++] = {edge.v, edge.weight};
    arcs_[next[edge.v]++] = {edge.u, edge.weight};
  }
  for (int u = 0; u < num_nodes; ++u) {
    arcs_[next[u]] = {u, 1};
    std::sort(arcs_.begin() + offsets_[u], arcs_.begin() + offsets_[u + 1],
              [](const Arc& a, const Arc& b) { return a.to < b.to; });
  }
}

Adjacency Adjacency::of_arcs(int num_nodes, const std::vector<Edge>& arcs) {
  std::vector<int64_t> ends(num_nodes + 1);
  for (const Edge& arc : arcs) ++ends[arc.u + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Adjacency graph;
  std::vector<Arc>& all = graph.arcs_;
  all.resize(arcs.size());
  for (const Edge& arc : arcs) all[ends[arc.u]++] = {arc.v, arc.weight};
  int64_t kept = 0;
  for (int u = 0; u < num_nodes; ++u) {
    const std::span<Arc> row(all.data() + (u > 0 ? ends[u - 1] : 0), all.data() + ends[u]);
    std::ranges::sort(row, {}, [](const Arc& arc) { return std::pair(arc.to, arc.weight); });
    for (const Arc& arc : row) {
      if (kept == graph.offsets_.back() || all[kept - 1].to != arc.to) all[kept++] = arc;
    }
    graph.offsets_.push_back(kept);
  }
  all.resize(kept);
  return graph;
}

const Arc* Adjacency::find(int from_node, int to) const {
  const std::span<const Arc> row = from(from_node);
  const auto found = std::ranges::lower_bound(row, to, {}, &Arc::to);
  return found != row.end() && found->to == to ? &*found : nullptr;
}

Adjacency Adjacency::closed() const {
  std::vector<int64_t> ends(offsets_.size());
  for (const Arc& arc : arcs_) ++ends[arc.to + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Arc> reversed(arcs_.size());
  for (int u = 0; u < num_nodes(); ++u) {
    for (const Arc& arc : from(u)) reversed[ends[arc.to]++] = {u, arc.weight};
  }
  Adjacency graph;
  graph.arcs_.reserve(arcs_.size() + num_nodes());
  std::vector<Arc> row;
  for (int u = 0; u < num_nodes(); ++u) {
    // Of equal elements a union takes that of its first range.
    const std::span<const Arc> back(reversed.data() + (u > 0 ? ends[u - 1] : 0), reversed.data() + ends[u]);
    row.clear();
    std::ranges::set_union(from(u), back, std::back_inserter(row), {}, &Arc::to, &Arc::to);
    std::ranges::set_union(std::array{Arc{u, 1}}, row, std::back_inserter(graph.arcs_), {}, &Arc::to,
                           &Arc::to);
    graph.offsets_.push_back(std::ssize(graph.arcs_));
  }
  return graph;
}

Square<double> Adjacency::weights() const {
  Square<double> matrix(num_nodes());
  for (int u = 0; u < matrix.n; ++u) {
    for (const Arc& arc : from(u)) matrix(u, arc.to) = arc.weight;
  }
  return matrix;
}

Square<int> Adjacency::mask() const {
  Square<int> matrix(num_nodes());
  for (int u = 0; u < matrix.n; ++u) {
    matrix(u, u) = 1;
    for (const Arc& arc : from(u)) matrix(u, arc.to) = 1;
  }
  return matrix;
}

}  // namespace napgnn::clrs
