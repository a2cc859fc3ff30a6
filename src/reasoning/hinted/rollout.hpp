#pragma once

#include "reasoning/hinted/reasoner.hpp"

namespace napgnn::reasoning {

/// The steps that a sample of known length takes. Step t predicts frame t + 1.
inline int64_t steps_of(const Sample& sample) { return std::max<int64_t>(1, sample.length - 1); }

/// A batch on its way through a model, a step at a time. The samples are ordered by falling length, so those
/// that still run are always a prefix. Lists of tensors have one for each probe, absent where there is none.
class Rollout {
 public:
  /// The samples have the algorithm's probes and the model's mode, and outlive this. Of the hints, only the
  /// first frame is read unless force() is called.
  Rollout(const HintedReasoner& model, size_t algorithm, std::span<const Sample> samples, bool training);
  Rollout(const Rollout&) = delete;
  Rollout& operator=(const Rollout&) = delete;

  const std::vector<Probe>& probes() const { return probes_; }
  /// The whole batch, in its new order.
  const SampleBatch& whole() const { return *whole_; }
  /// Those of it that took the last step.
  const SampleBatch& running() const { return *running_; }
  /// The steps taken.
  int64_t steps() const { return steps_; }
  /// Whether the next step reads what feed_back() is given.
  bool reads_hints() const { return reads_hints_; }

  /// Lets the samples go that have taken all their steps. False if none is left.
  bool drop_finished();
  void step();
  /// The logits of the running samples' hints, after a step.
  std::vector<Tensor> hint_logits() const;
  /// Makes them the hints of the next step.
  void feed_back(const std::vector<Tensor>& logits);
  /// Replaces those by the true ones, for the running samples that are `chosen`.
  void force(const std::vector<bool>& chosen);

  /// Replaces an input or a hint of a batch of one, for the next step.
  void replace(size_t probe, std::span<const float> cells);
  const Tensor& hidden() const { return hidden_; }

  /// The outputs of the running samples, as if the last step were their last.
  std::vector<Tensor> outputs_so_far() const { return decode(Stage::kOutput, *running_, last_); }

  /// Lets the rest go too, and decodes the whole batch's outputs, each sample's from its last step.
  std::vector<Tensor> output_logits();

 private:
  /// What a step leaves for the decoders.
  struct Snapshot {
    Tensor z, hidden, incoming;
  };

  void keep(int64_t count);
  Subgraph message_edges() const;
  std::vector<Tensor> decode(Stage stage, const SampleBatch& batch, const Snapshot& snapshot) const;

  const Config& config_;
  const std::vector<Probe>& probes_;
  const Encoder& encoder_;
  ProcessorKind::Reach reach_;
  bool reads_hints_, hardens_, detaches_;
  FoldedProcessor processor_;
  std::vector<Decoder::Folded> decoders_;

  std::vector<const Sample*> samples_;
  std::shared_ptr<SampleBatch> whole_, running_;
  int64_t steps_ = 0;
  std::vector<Tensor> values_;
  Tensor hidden_;
  Snapshot last_;
  std::vector<Snapshot> finished_;  ///< The shortest samples' first.
};

/// The rounds of sinkhorn() that a permutation's decoder takes.
inline constexpr int kDecoderRounds = 10;

}  // namespace napgnn::reasoning
