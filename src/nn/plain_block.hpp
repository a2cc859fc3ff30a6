#pragma once

#include "nn/blocks.hpp"

namespace napgnn {

/// The block that `config` asks for: the paper's, or dropout(relu(norm(layer(x) + skip(x)))) as in arXiv
/// 2406.08993.
std::unique_ptr<Block> make_block(const Aggregator& aggregator, Parameters& parameters,
                                  const std::string& prefix, const BlockConfig& config);

}  // namespace napgnn
