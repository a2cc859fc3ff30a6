#pragma once

#include "core/sequences.hpp"
#include "nn/network.hpp"

namespace napgnn {

/// The paper's model of token sequences: embeddings, the blocks over each sequence as a complete graph, and
/// an affine head.
class SequenceModel {
 public:
  /// The inputs, outputs and readout of `config` are replaced by those of the task.
  SequenceModel(Backend& backend, const NetworkConfig& config, SequenceTask task, uint64_t seed);

  /// With `merge_equal`, a task that reads one token and has no positions keeps one row for all the copies of
  /// a token. Without dropout they hold the same features in every layer, so the result is the same.
  GraphBatch batch(const Sequences& sequences, bool merge_equal) const;

  /// A row for each answer. The columns are task.classes(), or the positions if each token gives one logit.
  Tensor logits(const GraphBatch& batch, Pass& pass) const;

  /// The best column of each row of `logits`, among those that the length allows. Empty if one is not finite.
  std::vector<int32_t> answers(const Tensor& logits, int64_t length) const;

  const SequenceTask& task() const { return task_; }
  const Network& network() const { return network_; }
  Backend& backend() const { return network_.parameters().backend(); }

 private:
  SequenceTask task_;
  Network network_;
};

}  // namespace napgnn
