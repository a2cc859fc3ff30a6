#pragma once

#include "ops/edge_data.hpp"
#include "ops/graph.hpp"

namespace napgnn {

// Both return [receivers, width]. A receiver with no edges gets 0, and passes no gradient. The mean divides
// by the number of edges, whatever their weights. Tied maxima or minima share the gradient equally. A NaN
// message gives a NaN result.

/// Reduces weights[e] * (x[sender] + features[e]) over each receiver's edges. x is [senders, width].
Tensor pool(const Graph& graph, Reducer reducer, const Tensor& x, const EdgeData& edges = {});

/// Reduces weights[e] * messages[e] over each receiver's edges. messages is [edges, width].
Tensor segment_pool(const Graph& graph, Reducer reducer, const Tensor& messages, const Tensor& weights = {});

/// The variance of the messages that pool() would reduce, over their number. `means` must be their means, and
/// gets no gradient, since the variance does not change with it there.
Tensor pool_variance(const Graph& graph, const Tensor& x, const EdgeData& edges, const Tensor& means);

}  // namespace napgnn
