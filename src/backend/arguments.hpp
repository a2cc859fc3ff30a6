#pragma once

// What the Backend's methods take: plain structs of views, which a device kernel can receive by value.

#include <cstdint>

#include "core/view.hpp"

namespace napgnn {

/// Edges grouped by one of their ends. Row r owns the slots [offsets[r], offsets[r + 1]).
struct Csr {
  int64_t num_rows = 0;
  int64_t num_edges = 0;
  const int64_t* offsets = nullptr;
  const int32_t* neighbors = nullptr;  ///< The other end of each slot's edge. Null for bare segments.
  const int64_t* edges = nullptr;      ///< Each slot's row in per-edge tensors. Null when that is the slot.

  NAPGNN_HD int64_t edge(int64_t slot) const { return edges ? edges[slot] : slot; }
  NAPGNN_HD int64_t degree(int64_t row) const { return offsets[row + 1] - offsets[row]; }
};

/// A row for each edge. With an `index`, edges share the rows, and that of edge e is row index[e].
struct EdgeRows : ConstView {
  const int32_t* index = nullptr;

  EdgeRows() = default;
  template <class T>
  NAPGNN_HD EdgeRows(MatrixView<T> matrix, const int32_t* row_of_edge = nullptr)
      : ConstView{matrix.data, matrix.rows, matrix.cols, matrix.stride}, index(row_of_edge) {}

  NAPGNN_HD const float* row(int64_t edge) const { return ConstView::row(index ? index[edge] : edge); }
};

/// The message of edge e from sender j is weights[e] * (nodes[j] + edges[e]). Any part may be absent, but not
/// both `nodes` and `edges`.
struct Messages {
  ConstView nodes;
  EdgeRows edges;
  const float* weights = nullptr;
};

/// Gradients to overwrite. An absent one is not wanted.
struct MessageGrads {
  View nodes;
  View edges;
};

enum class Reducer { kSum, kMean, kMax, kMin };

/// Defined in weightings.hpp, so that adding one recompiles only the kernels that use it.
enum class Weighting : int;

struct WeightingConstants {
  float logit_scale = 1;  ///< Softmax and NON multiply the logits by it.
  float epsilon = 0;      ///< NAP adds it to the variance.
};

/// out[i] = sum over edges e into i of (gain * z[e] + bias) * message[e], a head at a time, where z is the
/// logits normalised over i's edges. The logit is either given, or q[i] . (k[j] + values.edges[e]).
struct Attention {
  Weighting weighting = {};
  WeightingConstants constants;
  int64_t heads = 1;
  ConstView q, k;
  ConstView logits;  ///< [edges, heads], contiguous.
  Messages values;
  const float* gain = nullptr;  ///< [heads]. Absent, together with bias, means 1 and 0.
  const float* bias = nullptr;
};

/// What a back end's attention needs to keep.
struct AttentionMemory {
  bool per_edge;  ///< Whether its backward pass needs AttentionState::normalized and AttentionGrads::logits.
  int64_t statistics;  ///< The numbers for each head of each receiver.
};

/// What attention's forward pass keeps for the backward pass. Both are contiguous, and absent if there is
/// none.
struct AttentionState {
  View normalized;  ///< z: [edges, heads]. If it is present, so are the statistics.
  View statistics;  ///< [receivers, heads * AttentionMemory::statistics]
};

/// Gradients to overwrite. An absent one is not wanted. Like the result, each is aligned as well as its
/// input.
struct AttentionGrads {
  View q, k;
  View logits;  ///< [edges, heads], contiguous.
  MessageGrads values;
  View affine;  ///< [receivers, 2 * heads]: each receiver's share of the gradient of gain, then of bias.
};

enum class Activation { kIdentity, kRelu, kGelu, kGeluTanh };

/// Which elements are dropped depends on the key and their place alone.
struct Dropout {
  float rate = 0;
  uint64_t key = 0;
  /// If present, the number that each row goes by, so that it drops the same in whatever batch it is.
  const int32_t* row_names = nullptr;
};

/// out = residual + dropout(activation(layer_norm(x))), of which each step is optional.
struct RowTransform {
  const float* gain = nullptr;  ///< [cols]. Absent, together with bias, means no LayerNorm.
  const float* bias = nullptr;
  float epsilon = 0;
  Activation activation = Activation::kIdentity;
  Dropout dropout;
};

/// What the factors of a product may be rounded to. Sums stay float32.
enum class Precision { kFloat32, kTf32, kBfloat16 };

/// out = op(a) op(b) + bias, or out += op(a) op(b), where op transposes if asked to.
struct Product {
  ConstView a, b;
  bool transpose_a = false;
  bool transpose_b = false;
  const float* bias = nullptr;  ///< [out.cols]. Not together with `accumulate` or `transpose_a`.
  bool accumulate = false;
  Precision precision = Precision::kFloat32;
};

/// A NaN target is a missing one: it costs nothing and has no gradient.
enum class Loss {
  kCrossEntropy,        ///< Targets [rows, 1] hold class numbers. A row is one term.
  kBinaryCrossEntropy,  ///< This and the rest: targets have the logits' shape. An element is one term.
  kSquaredError,
  kAbsoluteError,
};

/// One parameter's part in an Adam step. All arrays hold `size` contiguous floats.
struct AdamSlot {
  float* value = nullptr;
  const float* grad = nullptr;
  float* mean = nullptr;
  float* variance = nullptr;
  int64_t size = 0;
  const float* squared_norm = nullptr;  ///< If present, the gradient is clipped as if this were its own.
};

struct AdamStep {
  float beta1 = 0, beta2 = 0, epsilon = 0;
  float step_size = 0;            ///< rate / (1 - beta1^t)
  float variance_correction = 1;  ///< 1 / (1 - beta2^t)
  float l2 = 0;                   ///< Adam's decay: l2 * value joins the clipped gradient.
  float shrink = 1;               ///< AdamW's decay: value is multiplied by it first.
  float max_norm = 0;
};

}  // namespace napgnn
