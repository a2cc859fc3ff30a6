#pragma once

#include "models/graph/encoded_rows.hpp"

namespace napgnn {

/// A data set's inputs as a model reads them, on the host, ready to be cut into batches.
class EncodedGraphs {
 public:
  /// `data` has had its edges prepared as `encoding` says. Throws if it lacks a column that the model needs.
  /// An unseen category counts as missing, with a note.
  EncodedGraphs(Dataset data, const Encoding& encoding, const Notify& notify);
  EncodedGraphs(EncodedGraphs&&) = default;  // A copy's rows would point to the columns of the original.

  /// The disjoint union of these graphs.
  GraphBatch batch(Backend& backend, std::span<const int64_t> graphs) const;

  /// The rows of the label (nodes, graphs or the file's edges) that a model's outputs on that batch stand
  /// for.
  std::vector<int64_t> output_rows(std::span<const int64_t> graphs) const;

  /// Those of the file's edges, among `nodes` rows. place(node) gives a node's row.
  PairBatch edge_pairs(Backend& backend, std::span<const int64_t> edges, int64_t nodes,
                       const std::function<int32_t(int32_t)>& place) const;

  const Dataset& data() const { return data_; }
  const EncodedRows& nodes() const { return nodes_; }
  const EncodedRows& edges() const { return edges_; }
  /// Absent if the model reads none.
  const std::optional<std::vector<float>>& edge_weights() const { return edge_weights_; }

  bool is_directed() const { return directions_ != nullptr; }
  /// GraphBatch::edge_signs of these edges, which have these weights, or none.
  std::vector<float> edge_signs(std::span<const int64_t> edges, std::span<const float> weights) const;

  int64_t num_graphs() const { return data_.num_graphs(); }
  uint64_t fingerprint() const;

 private:
  Level level_;
  Dataset data_;
  std::vector<int64_t> row_offsets_;
  std::vector<Column> structure_;  ///< The inputs of nodes that come from their edges.
  EncodedRows nodes_, edges_;
  const Column* directions_;
  std::optional<std::vector<float>> edge_weights_;
};

}  // namespace napgnn
