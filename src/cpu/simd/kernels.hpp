#pragma once

// The single-threaded vector kernels. Each table is compiled once for each Highway target, and chosen at run
// time.

#include "backend/arguments.hpp"

namespace napgnn::cpu {

/// The most floats in a vector of any target. Per-edge scratch has this many spare floats at its end.
inline constexpr int64_t kMostLanes = 16;

/// Row r of a chunk owns its edges [offsets[r], offsets[r + 1]).
struct Runs {
  const int32_t* offsets;
  int64_t num_rows;

  int64_t num_edges() const { return offsets[num_rows]; }
};

/// For each edge of a chunk, the row of some matrix that it reads.
using Sources = const float* const*;

/// The message of edge e is weights[e] * (first[e] + second[e]); `second` and `weights` may be null.
struct MessageSources {
  Sources first;
  Sources second;
  const float* weights;
};

/// The pair of an edge e of row r is own[r] + neighbors[e] + edges[e]. `edges` may be null.
struct PairSources {
  ConstView own;
  Sources neighbors, edges;
  const float* direction;
  int64_t heads;
};

/// Kernels over the edges of one chunk. Arrays named for heads are [edges, heads].
struct EdgeKernels {
  /// out[e, h] = a[e] . b[e] over head h's columns. Writes up to kMostLanes floats past the end.
  void (*head_dots)(Sources a, Sources b, int64_t num_edges, int64_t width, int64_t heads, float* out);

  /// out[r] (+)= the sum over r's edges of head_factors[e, h] * sources[e]. Null factors are ones.
  void (*weighted_sums)(Runs runs, Sources sources, const float* head_factors, int64_t heads, bool accumulate,
                        View out);

  /// targets[e] (+)= head_factors[e, h] * sources[e]
  void (*scaled_copies)(Sources sources, const float* head_factors, int64_t num_edges, int64_t width,
                        int64_t heads, bool accumulate, float* const* targets);

  /// SelectingReducer over each run. `ties` may be absent.
  void (*select)(bool largest, Runs runs, MessageSources messages, View out, View ties);

  /// An edge's gradient is weights[e] * shares[e] where its message equals winners[e]. Each goes to
  /// d_edges[e], and their sum over a run to d_rows. Either may be absent, but d_rows.cols is the width.
  void (*select_backward)(Runs runs, MessageSources messages, Sources winners, Sources shares, View d_rows,
                          float* const* d_edges);

  /// out[r] = the sum over r's edges of (message - means[r])^2
  void (*squared_gaps)(Runs runs, MessageSources messages, ConstView means, View out);
  /// As select_backward, where an edge's gradient is weights[e] * shares[e] * (message - means[e]).
  void (*gaps_backward)(Runs runs, MessageSources messages, Sources means, Sources shares, View d_rows,
                        float* const* d_edges);

  /// As Backend::pair_logits. Writes up to kMostLanes floats past the end.
  void (*pair_logits)(Runs runs, const PairSources& pairs, float* out);
  /// `d_edges` and `d_direction` may be null.
  void (*pair_gradients)(Runs runs, const PairSources& pairs, const float* d_logits, View d_own,
                         float* const* d_edges, float* d_direction);
};

/// Kernels over a tile of rows. Their contracts are those of the Backend's methods.
struct RowKernels {
  /// `first_row` is the tile's place in the whole matrix, for dropout.
  void (*transform)(const RowTransform& transform, int64_t first_row, ConstView x, ConstView residual,
                    View out, View moments);
  /// Adds to `d_gain` and `d_bias`. `d_x` may be `d_out`. `again`, if present, gets the forward result
  /// without the residual.
  void (*transform_backward)(const RowTransform& transform, int64_t first_row, ConstView x, ConstView moments,
                             ConstView d_out, View d_x, float* d_gain, float* d_bias, View again);
  /// Returns the sum of the terms, unscaled.
  float (*loss)(Loss loss, ConstView logits, ConstView targets, float scale, View d_logits);
  /// Turns each row of finite logits into probabilities, and finds the first of its largest.
  void (*classify)(View rows, int32_t* best);
};

/// Element-wise kernels and plain sums.
struct FlatKernels {
  const char* target;
  void (*scale)(ConstView x, float factor, View out);
  void (*add)(ConstView a, ConstView b, View out);
  void (*divide)(ConstView a, ConstView b, View out);
  void (*column_sums)(ConstView x, float* out);
  void (*add_column_sums)(ConstView x, float* out);
  float (*sum_of_squares)(const float* x, int64_t count);
  /// Updates the elements [first, first + count) of the slot.
  void (*adam)(const AdamSlot& slot, const AdamStep& step, int64_t first, int64_t count);
};

EdgeKernels best_edge_kernels();
RowKernels best_row_kernels();
FlatKernels best_flat_kernels();

}  // namespace napgnn::cpu
