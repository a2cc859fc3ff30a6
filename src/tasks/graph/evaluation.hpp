#pragma once

#include "tasks/graph/scorer.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {

/// The rows that a model has seen. One of version 1 keeps no list, but a digest of its data: if `data` is
/// that data, its split is made again.
SeenRows rows_seen_by(const TensorFile& model, DataSource data);

/// Rows that the model trained or validated on are scored under those parts, wherever they are. The others
/// follow the data's own split, or else are the test part.
Json evaluate_graph_model(ModelRequest request);

/// Labelled data, in the parts that a model may be scored on.
struct ScoredData {
  GraphOptions options;
  LabelledGraphs graphs;
  Parts parts;
  bool unverified;               ///< The model may have seen the test rows.
  std::optional<Dataset> timed;  ///< With --time: the same data, with the edges as they were.
  RowParts rows;
};

ScoredData data_to_score(const GraphModel& model, ModelRequest request);

}  // namespace napgnn
