#pragma once

#include "ops/edge_data.hpp"

namespace napgnn {

/// GATv2's logits, [edges, heads]: direction . leaky_relu(receivers[i] + senders[j] + features[e]) over each
/// head's columns, with a slope of 0.2. `direction` is [1, width], and the features may be absent; the
/// weights are not read. It makes nothing of size edges * width.
Tensor pair_logits(const Graph& graph, const Tensor& receivers, const Tensor& senders, const EdgeData& edges,
                   const Tensor& direction, int64_t heads);

}  // namespace napgnn
