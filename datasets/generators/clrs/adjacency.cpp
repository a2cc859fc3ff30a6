#include "datasets/generators/clrs/adjacency.hpp"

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
