#pragma once

#include "reasoning/config.hpp"
#include "suite/compare.hpp"

namespace napgnn::test {

/// The training loss of the CLRS benchmark's model (arXiv 2205.15659 and 2209.11142), as plain float64 loops
/// over one dense sample at a time. Hints are fed back soft, with no teacher forcing and no Gumbel noise.
/// Unlike src/reasoning it forms every encoding and every triplet, and it shares no code with that folder.
Real plain_reasoner_loss(const Weights& weights, const reasoning::Config& config, const Samples& set);

}  // namespace napgnn::test
