#pragma once

#include "backend/arguments.hpp"

namespace napgnn {

inline constexpr float kPairSlope = 0.2F;

/// GATv2's logits: for the edge e from j to i, direction . leaky(receivers[i] + senders[j] + edges[e]), a
/// head at a time, where leaky multiplies what is negative by kPairSlope. All are contiguous.
struct Pairs {
  int64_t heads = 1;
  ConstView receivers, senders;
  EdgeRows edges;  ///< May be absent.
  const float* direction = nullptr;

  /// The same seen from the senders, for a pass over the transpose.
  Pairs swapped() const { return {heads, senders, receivers, edges, direction}; }
};

/// Gradients to overwrite. Only `edges` may be absent.
struct PairGrads {
  View receivers, senders, edges;
  float* direction = nullptr;
};

}  // namespace napgnn
