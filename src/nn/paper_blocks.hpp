#pragma once

// The blocks of "Normalized Attention Without Probability Cage" (Richter and Wattenhofer, arXiv 2005.09561).

#include "nn/blocks.hpp"

namespace napgnn {

/// Those of attention with each weighting, BERT's, and those of pooling.
std::vector<Aggregator> paper_aggregators();

/// Puts a layer into the paper's block: u = x + norm(layer(x)), then a feed-forward part whose width brings
/// the block to as many parameters as NAP's.
MakeBlock in_matched_block(MakeBlock make_layer);

/// The same for a form of attention, whose heads first pass the norm and the map that NAP's do.
MakeBlock in_attention_block(MakeBlock make_attention);

}  // namespace napgnn
