#pragma once

// Attention over complete graphs with loops, whose edges are not stored.
//
// With K and V less their means, M = K'V, C = K'K / n and s = the sum of the values, NAP is exactly
//
//   out = gain * r * (q M) + bias * s,   r = 1 / sqrt(q C q' + epsilon)
//
// and NON is the same with K and V as they are and r = logit_scale / sqrt(n). Other weightings are computed
// logit by logit.

#include "backend/arguments.hpp"

namespace napgnn {

struct CompleteAttention {
  Weighting weighting = {};
  // Two facts about the weighting, for code that is not compiled for each one.
  bool has_linear_form = false;
  bool centers_keys = false;  ///< Its weights ignore a shift of all logits, so the keys' mean is taken off.
  WeightingConstants constants;
  int64_t heads = 1;
  int64_t num_graphs = 0;
  const int64_t* offsets = nullptr;  ///< Graph g owns the rows [offsets[g], offsets[g + 1]).
  const float* copies = nullptr;     ///< [rows]: how many equal nodes a row stands for. Absent means 1.
  bool first_only = false;      ///< Only each graph's first row is a query, and the output has a row a graph.
  ConstView q, k, v;            ///< [rows, width] each.
  const float* gain = nullptr;  ///< As in Attention.
  const float* bias = nullptr;

  NAPGNN_HD int64_t head_width() const { return q.cols / heads; }
  NAPGNN_HD float copies_of(int64_t row) const { return copies ? copies[row] : 1.F; }
  NAPGNN_HD float gain_of(int64_t head) const { return gain ? gain[head] : 1.F; }
  NAPGNN_HD float bias_of(int64_t head) const { return bias ? bias[head] : 0.F; }
  NAPGNN_HD int64_t first_output(int64_t graph) const { return first_only ? graph : offsets[graph]; }

  /// Whether a graph of `rows` goes through M and C. A smaller one is quicker logit by logit, and more exact:
  /// its C is singular, so q C q' can be all rounding error.
  NAPGNN_HD bool is_linear(int64_t rows) const {
    return has_linear_form && !first_only && rows > 2 * head_width();
  }
};

/// All are present, and zeroed by the caller.
struct CompleteGrads {
  View q, k, v;
  View affine;  ///< [graphs, 2 * heads]: each graph's share of the gradient of gain, then of bias.
};

}  // namespace napgnn
