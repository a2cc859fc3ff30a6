#pragma once

#include <optional>

#include "ops/complete.hpp"
#include "ops/edge_data.hpp"

namespace napgnn {

/// How many inputs each node, or each edge, has.
struct InputWidths {
  int64_t numbers = 0;
  int64_t categories = 0;  ///< Over all categorical columns together.

  int64_t total() const { return numbers + categories; }
};

/// The inputs of nodes or edges. Each member is present if its width is not 0.
struct Inputs {
  Tensor numbers;
  std::optional<Graph> codes;  ///< From each category to the rows that have it: one-hot, without the zeros.
  /// For numbers that are nearly all 0: from each column to the rows where it is not, and from one more
  /// column, of ones, to every row. `numbers` is then [those edges, 1].
  std::optional<Graph> nonzeros;
};

/// What the senders of a subgraph have in the whole graph.
struct WholeDegrees {
  std::vector<float> edges,
      weights;  ///< The number of each one's incoming edges, and the sum of their weights.
};

/// Pairs of a batch's nodes, for a decoder.
struct PairBatch {
  Graph ends;                      ///< An edge from each pair's source to its target.
  Inputs inputs;                   ///< Of labelled edges: their own.
  std::vector<int32_t> relations;  ///< Of links, as LinkDecoder counts them.
  std::optional<Graph> common;     ///< From the nodes to the pairs whose two ends they are next to.
  Tensor common_weights;           ///< [those edges, 1]
};

/// One graph, or the disjoint union of several, on a back end. Or the subgraph that one block reads, whose
/// receivers are only the first of its senders.
struct GraphBatch {
  Graph graph;
  Inputs nodes, edges;
  Tensor edge_weights;
  std::optional<Graph> membership;            ///< Segments: each node's graph. For graph tasks.
  std::optional<CompleteGraphs> complete;     ///< For sequences, and for global attention.
  std::optional<WholeDegrees> whole_degrees;  ///< For a subgraph.
  /// For BlockConfig::directed, [edges, 1]: +1 for an edge of the data, -1 for its added reverse and 0 for an
  /// added loop, each times the edge's weight if there are edge_weights.
  Tensor edge_signs;
  std::optional<EdgeTypes> edge_types;  ///< With them, `edges` has a row for each type.
  std::optional<PairBatch> pairs;       ///< For labels of edges.
};

}  // namespace napgnn
