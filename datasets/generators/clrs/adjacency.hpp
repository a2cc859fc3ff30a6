#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "datasets/generators/clrs/arrays.hpp"

namespace napgnn::clrs {

struct Arc {
  int to = 0;
  double weight = 1;
};

struct Edge {
  int u = 0, v = 0;
  double weight = 1;
};

/// The graph that an algorithm runs on, whether its trace is dense or sparse: each node's outgoing arcs, by
/// ascending target.
class Adjacency {
 public:
  /// An arc for every cell that is not 0.
  explicit Adjacency(const Square<double>& weights);

  /// Both directions of `edges`, which are distinct pairs of distinct nodes, and a loop of weight 1 at each
  /// node: the edge list of a sparse sample.
  Adjacency(int num_nodes, const std::vector<Edge>& edges);

  /// An arc from u to v for each. Of parallel ones the lightest stays.
  static Adjacency of_arcs(int num_nodes, const std::vector<Edge>& arcs);

  /// The edge list of a sparse sample: with the reverse of each one-way arc, at that arc's weight, and loops
  /// of weight 1.
  Adjacency closed() const;

  /// Null if there is none.
  const Arc* find(int from, int to) const;

  int num_nodes() const { return count_of(offsets_) - 1; }

  std::span<const Arc> from(int node) const {
    return {arcs_.data() + offsets_[node], arcs_.data() + offsets_[node + 1]};
  }

  const std::vector<Arc>& arcs() const { return arcs_; }
  const std::vector<int64_t>& offsets() const { return offsets_; }

  /// The place in arcs() of one of its elements.
  int64_t index_of(const Arc& arc) const { return &arc - arcs_.data(); }

  Square<double> weights() const;

  /// 1 for each arc and on the diagonal.
  Square<int> mask() const;

 private:
  Adjacency() = default;

  std::vector<int64_t> offsets_ = {0};
  std::vector<Arc> arcs_;
};

template <class T>
Square<T> transposed(Square<T> matrix) {
  for (int i = 0; i < matrix.n; ++i) {
    for (int j = 0; j < i; ++j) std::swap(matrix(i, j), matrix(j, i));
  }
  return matrix;
}

}  // namespace napgnn::clrs
