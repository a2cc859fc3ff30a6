#pragma once

// What a layer that works edge by edge is built from.

#include <vector>

#include "ops/graph.hpp"
#include "ops/tensor.hpp"

namespace napgnn {

/// Each edge's row of x: [edges, width].
Tensor from_senders(const Graph& graph, const Tensor& x);
Tensor from_receivers(const Graph& graph, const Tensor& x);

/// out[i] = x[rows[i]]
Tensor pick_rows(const Tensor& x, std::span<const int32_t> rows);

/// out[i] = factors[i] * x[i]. The factors are a column, which gets no gradient.
Tensor scale_rows(const Tensor& x, const Tensor& factors);

/// Each receiver's number of edges.
std::vector<float> degrees(const Graph& graph);
Tensor degree_column(const Graph& graph);

/// The edges of each receiver in turn, in the order they were given.
std::vector<int32_t> edges_by_receiver(const Graph& graph);

}  // namespace napgnn
