#pragma once

#include <optional>

#include "backend/weightings.hpp"
#include "ops/edge_data.hpp"
#include "ops/graph.hpp"

namespace napgnn {

/// An edge's weight is gain * z + bias, where z is its logit normalised over the receiver's edges, a head at
/// a time. backend/weightings.hpp has the formulas for z.
struct AttentionOptions {
  Weighting weighting = Weighting::kNap;
  int64_t heads = 1;  ///< Each owns an equal run of the columns.
  float epsilon = 1e-6F;
  std::optional<float> logit_scale;  ///< By default 1, or 1 / sqrt(head width) if the traits say so.
  Tensor gain, bias;                 ///< [1, heads] each, or both absent for 1 and 0.
  /// If set, it receives the weights, [edges, heads], before any edge weight. Not for complete graphs.
  std::vector<float>* weights_out = nullptr;
};

// All return [receivers, width]: the weighted sum of each receiver's values, or 0 if it has no edges. They
// keep at most edges * heads numbers for the backward pass, and nothing of size edges * width.

/// The logit is q[receiver] . k[sender]. q is [receivers, width]; k and v are [senders, width].
Tensor attention(const Graph& graph, const Tensor& q, const Tensor& k, const Tensor& v,
                 const AttentionOptions& options, const EdgeData& edges = {});

/// The same with q, k and v side by side in [senders, 3 * width], as one matrix product gives them. The
/// receivers are the first of the senders, or all of them.
Tensor packed_attention(const Graph& graph, const Tensor& qkv, const AttentionOptions& options,
                        const EdgeData& edges = {});

/// With a logit [edges, heads] for each edge, and the values [senders, width] of the senders.
Tensor attention_with_logits(const Graph& graph, const Tensor& logits, const Tensor& v,
                             const AttentionOptions& options, const Tensor& weights = {});

/// With a logit [edges, heads] and a value [edges, width] for each edge.
Tensor segment_attention(const Graph& graph, const Tensor& logits, const Tensor& messages,
                         const AttentionOptions& options, const Tensor& weights = {});

// For other forms of attention.

/// Throws for options that do not fit the width, or the back end.
WeightingConstants checked_constants(const char* operation, Backend& backend, const AttentionOptions& options,
                                     int64_t width);

/// Adds the column sums of `shares`, [any, 2 * heads], to the gradients of gain and bias.
void add_affine_gradients(const AttentionOptions& options, const Tensor& shares);

}  // namespace napgnn
