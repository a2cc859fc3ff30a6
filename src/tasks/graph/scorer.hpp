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

  /// The targets of these rows, with NaN for those outside the part.
  std::vector<float> targets_within(const PartMembers& part, std::span<const int64_t> rows) const;

  EncodedGraphs inputs;
  int64_t width;  ///< Of a row of `targets`.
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

  /// Whether the device can tally the outputs, so that they need not come to the host.
  bool can_tally() const { return !by_layers_ && model_.backend().scorer() != nullptr; }
  /// With no threshold. It keeps the batches and the targets on the device, so `part` must be the same in
  /// each call. Throws Diverged as outcomes() does.
  DeviceTally tally(const PartMembers& part, Statistic statistic);

 private:
  /// Calls body(the outputs of a batch, its graphs).
  template <class Body>
  void for_each_batch(const PartMembers& part, bool keep, const Body& body);
  [[noreturn]] void fail_not_finite() const;
  void fill_by_batches(const PartMembers& part, bool keep_batches, Outcomes& outcomes);
  void fill_by_layers(const PartMembers& part, Outcomes& outcomes);

  const GraphModel& model_;
  const LabelledGraphs& data_;
  int64_t batch_size_;
  bool by_layers_;
  std::map<std::vector<int64_t>, GraphBatch> kept_;
  Tensor tallied_targets_, units_;
  Matrix all_outputs_;
  uint64_t their_weights_ = 0;  ///< A digest.
};

}  // namespace napgnn
