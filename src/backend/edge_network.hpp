#pragma once

// The arguments of a small network that runs on every edge. Edges are sorted by receiver, so that an edge's
// row in a per-edge matrix is its slot.

#include "backend/arguments.hpp"

namespace napgnn {

inline constexpr int kMostEdgeLayers = 3;

/// For the edge e from j to i, with u the result of the layer before:
///
///     receivers[i] + senders[j] + features[e] feature_weights + relu(u) weights + bias
///
/// Any term may be absent, except that every layer but the first has `weights`. All are contiguous. With T =
/// float these are gradients to overwrite, of which an absent one is not wanted.
template <class T>
struct EdgeTerms {
  MatrixView<T> receivers, senders, features, feature_weights, weights, bias;
};

struct EdgeLayer : EdgeTerms<const float> {
  int64_t width = 0;
  /// [edges, width]: relu of the result, from the forward pass for the backward pass. Present in training for
  /// a middle layer. The first layer is cheap enough to compute again.
  View kept;
};

struct EdgeNetwork {
  EdgeLayer layers[kMostEdgeLayers];
  int depth = 0;
  /// The output is each receiver's greatest result, a column at a time, rather than a row for each edge.
  bool maximum = false;
  /// [receivers, width], present in training with `maximum`: which of its edges, from 0, gave each number.
  int32_t* winners = nullptr;
  Precision precision = Precision::kFloat32;  ///< As in Product.

  NAPGNN_HD const EdgeLayer& last() const { return layers[depth - 1]; }
};

struct EdgeNetworkGrads {
  EdgeTerms<float> layers[kMostEdgeLayers];
};

}  // namespace napgnn
