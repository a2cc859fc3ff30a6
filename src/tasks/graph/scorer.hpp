#pragma once

#include "models/graph/graph_model.hpp"
#include "tasks/graph/parts.hpp"
#include "train/metrics.hpp"

namespace napgnn {

/// A data set's inputs and targets, as one model reads them.
struct LabelledGraphs {
  /// The edges of `data` are prepared.
  LabelledGraphs(Dataset data, const Encoding& encoding, const Notify& notify);

  uint64_t fingerprint() const;
  const std::string& source() const { return inputs.data().source; }

  EncodedGraphs inputs;
  std::vector<float> targets;
};

/// Scores a model on one part of a data set. The model and the data must outlive it.
class GraphScorer {
 public:
  /// With `by_layers` it runs run_by_layers() over all nodes, once for each state of the weights.
  GraphScorer(const GraphModel& model, const LabelledGraphs& data, int64_t batch_size, bool by_layers)
      : model_(model), data_(data), batch_size_(batch_size), by_layers_(by_layers) {}

  /// The batch of these graphs. With `keep` it stays on the device, for the next call that asks for the same.
  GraphBatch batch(std::span<const int64_t> graphs, bool keep);

  /// The part's targets, beside outputs that are all 0.
  Outcomes truth(const PartMembers& part) const;

  /// The part's targets and the model's outputs. Throws Diverged if one is not finite.
  Outcomes outcomes(const PartMembers& part, bool keep_batches);

 private:
  void fill_by_batches(const PartMembers& part, bool keep_batches, Outcomes& outcomes);
  void fill_by_layers(const PartMembers& part, Outcomes& outcomes);

  const GraphModel& model_;
  const LabelledGraphs& data_;
  int64_t batch_size_;
  bool by_layers_;
  std::map<std::vector<int64_t>, GraphBatch> kept_;
  Matrix all_outputs_;
  uint64_t their_weights_ = 0;  ///< A digest.
};

}  // namespace napgnn
