#include "reasoning/hinted/loss.hpp"

#include <algorithm>

#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/loss.hpp"
#include "ops/slicing.hpp"
#include "reasoning/hinted/rollout.hpp"

namespace napgnn::reasoning {
namespace {

/// The part of a probe's term that one frame adds. A permutation's logits are log-probabilities already.
Tensor cost(const SampleBatch& batch, const Probe& probe, size_t index, int64_t frame, const Tensor& logits,
            float weight) {
  std::vector<float> truth = batch.truth(probe, index, frame);
  // A sample of one frame takes a step too, but has nothing to predict. Such samples come last.
  auto counted = truth.begin();
  for (const Sample* sample : batch.samples())
    counted += frame < sample->length ? SampleBatch::elements(probe, *sample) : 0;

  const bool is_mask = probe.type == ProbeType::kMask;
  if (is_mask || probe.type == ProbeType::kScalar) {
    std::fill(counted, truth.end(), NAN);
    if (is_mask) std::replace(truth.begin(), counted, kIgnored, NAN);
    return loss(is_mask ? Loss::kBinaryCrossEntropy : Loss::kSquaredError, logits, batch.upload(probe, truth),
                weight);
  }
  std::fill(counted, truth.end(), 0.F);
  for (float& value : truth) value = value > 0 ? -weight : 0;
  const bool permutes = probe.type == ProbeType::kPermutationPointer;
  return weighted_sum(permutes ? logits : segment_log_softmax(batch.choices(probe), logits),
                      batch.upload(probe, truth));
}

}  // namespace

Tensor training_loss(const HintedReasoner& model, size_t algorithm, std::span<const Sample> samples,
                     Noise noise, std::span<const Sample> whole_batch) {
  Rollout rollout(model, algorithm, samples, true);
  const std::vector<Probe>& probes = rollout.probes();
  std::vector<float> weights(probes.size());
  for (size_t i = 0; i < probes.size(); ++i) {
    if (model.ends(algorithm).decoders[i])
      weights[i] = cell_weight(probes[i], i, whole_batch.empty() ? samples : whole_batch);
  }
  Tensor total;
  const auto add_costs = [&](const SampleBatch& batch, int64_t frame, const std::vector<Tensor>& logits) {
    for (size_t i = 0; i < probes.size(); ++i) {
      if (!logits[i]) continue;
      const Tensor term = cost(batch, probes[i], i, frame, logits[i], weights[i]);
      total = total ? add(total, term) : term;
    }
  };

  while (rollout.drop_finished()) {
    if (rollout.steps() > 0 && noise.teacher_forcing > 0) {
      std::vector<bool> chosen(rollout.running().num_samples());
      std::generate(chosen.begin(), chosen.end(),
                    [&] { return noise.random.uniform() < noise.teacher_forcing; });
      rollout.force(chosen);
    }
    rollout.step();
    const std::vector<Tensor> logits = rollout.hint_logits();
    add_costs(rollout.running(), rollout.steps(), logits);
    rollout.feed_back(logits);
  }
  std::vector<Tensor> logits = rollout.output_logits();
  for (size_t i = 0; i < probes.size(); ++i) {
    if (logits[i] && probes[i].type == ProbeType::kPermutationPointer)
      logits[i] =
          sinkhorn(rollout.whole(), logits[i], kDecoderRounds, noise.gumbel ? &noise.random : nullptr);
  }
  add_costs(rollout.whole(), 0, logits);
  return total;
}

}  // namespace napgnn::reasoning
