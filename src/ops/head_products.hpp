#pragma once

// Products along edges, a head at a time. They make nothing of size edges * width.

#include "ops/graph.hpp"
#include "ops/tensor.hpp"

namespace napgnn {

/// The sum over each receiver's edges of shares[e, head] * weights[e] * values[sender]. `weights` may be
/// absent.
Tensor weighted_by_head(const Graph& graph, const Tensor& shares, const Tensor& values,
                        const Tensor& weights = {});

/// [edges, heads]: of_receivers[i] . of_senders[j] over each head's columns.
Tensor edge_dots(const Graph& graph, const Tensor& of_receivers, const Tensor& of_senders, int64_t heads);

/// Each of x's columns, `times` over.
Tensor repeat_columns(const Tensor& x, int64_t times);

}  // namespace napgnn
