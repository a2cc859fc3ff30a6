#pragma once

#include "nn/blocks.hpp"

namespace napgnn {

/// `zeros` and `affine`, with only their make_layer, which gives the heads' outputs side by side.
std::vector<Aggregator> attention_variants();

}  // namespace napgnn
