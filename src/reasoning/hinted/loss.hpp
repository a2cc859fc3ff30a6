#pragma once

#include "reasoning/hinted/reasoner.hpp"

namespace napgnn::reasoning {

/// The random choices of a training step.
struct Noise {
  Random random{0};
  double teacher_forcing = 0;  ///< The probability that a sample reads its true hints in a step.
  bool gumbel = true;          ///< In the decoders of permutations.
};

/// The sum of one term for each output and decoded hint, as [1, 1]. A term is the mean over all its cells
/// that count, in every sample and step. If the samples are a part of `whole_batch`, it is their part of its
/// loss.
Tensor training_loss(const HintedReasoner& model, size_t algorithm, std::span<const Sample> samples,
                     Noise noise, std::span<const Sample> whole_batch = {});

}  // namespace napgnn::reasoning
