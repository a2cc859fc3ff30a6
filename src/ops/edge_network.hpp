#pragma once

#include <vector>

#include "ops/graph.hpp"
#include "ops/tensor.hpp"

namespace napgnn {

/// One layer of a network that runs on every edge. For the edge e from j to i, and with u the result of the
/// layer before, it gives the sum of those terms that are present:
///
///     receivers[i] + senders[j] + features[e] feature_weights + relu(u) weights + bias
struct EdgeLinear {
  Tensor receivers;        ///< [receivers, width]
  Tensor senders;          ///< [senders, width]
  Tensor features;         ///< [edges, channels], meant to be narrow.
  Tensor feature_weights;  ///< [channels, width]
  Tensor weights;          ///< [the width before, width]. In every layer but the first.
  Tensor bias;             ///< [1, width]
};

// In all of these the graph's edges must be sorted by receiver.

/// One to three layers, giving [edges, width]. Of the layers' results, only the middle one of three is
/// stored, and only for a backward pass.
Tensor edge_network(const Graph& graph, const std::vector<EdgeLinear>& layers);

/// The greatest of those rows for each receiver, a column at a time: [receivers, width]. No edges give 0, and
/// a NaN gives NaN. The gradient goes to the first edge that reaches the maximum.
Tensor edge_network_max(const Graph& graph, const std::vector<EdgeLinear>& layers);

/// For the edge j -> k, the greatest of first[i -> j] + second[i -> k] over the nodes i that send to both, or
/// 0 if none does. All are [edges, width]. A receiver's senders must ascend, with no repeats. The gradient
/// goes to the first i that reaches the maximum.
Tensor triplet_max(const Graph& graph, const Tensor& first, const Tensor& second);

/// The logarithm of the softmax over each receiver's edges. `logits` has one element an edge, in any shape.
Tensor segment_log_softmax(const Graph& graph, const Tensor& logits);

}  // namespace napgnn
