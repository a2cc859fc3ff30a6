#pragma once

// Operations on all ordered pairs of a batch's samples, which have `nodes` nodes each. The pair (u, v) of
// sample s is row (s * nodes + u) * nodes + v. Every matrix is contiguous.

#include "backend/arguments.hpp"

namespace napgnn {

/// A word of a bit row covers this many third nodes.
inline constexpr int64_t kWitnessBits = 32;

/// Channel c of the pair (u, v) judges each third node k by a(u, k) and b(k, v).
///
/// In the first half of the channels, n = the number of k for which both are above 0, and d = n of the first
/// quarter - n of the second. The result's first quarter is [d > 0], and its second [d = 0].
/// In the second half, with the costs p = softplus(-a) and q = softplus(-b), it is
/// exp(-the least over k of max(p, q) + theta min(p, q)). Of tied k, the lowest wins.
struct Witnesses {
  int64_t nodes = 0;
  ConstView judgments;           ///< [pairs, 2 width]: a, then b. The width is a multiple of 4.
  const float* theta = nullptr;  ///< [width / 2]. It is clipped to [0, 1].

  // The forward pass writes these. The last two are absent if there will be no backward pass.
  View costs;    ///< [pairs, width]: p(u, v), then q(v, u), so that a row has all its k side by side.
  View gaps;     ///< [pairs, width / 4]: d.
  View winners;  ///< [pairs, width / 2]: k.

  NAPGNN_HD int64_t width() const { return costs.cols; }
  NAPGNN_HD int64_t half() const { return costs.cols / 2; }
  NAPGNN_HD int64_t quarter() const { return costs.cols / 4; }
  NAPGNN_HD int64_t words() const { return (nodes + kWitnessBits - 1) / kWitnessBits; }
  NAPGNN_HD float clipped_theta(int64_t c) const { return theta[c] < 0 ? 0 : theta[c] > 1 ? 1 : theta[c]; }
};

/// The slope of max(p, q) + theta min(p, q) against p. That against q is 1 + theta less this.
NAPGNN_HD float slope_of_cost(float p, float q, float theta) {
  return theta + (1 - theta) * 0.5F * static_cast<float>(int{p > q} + int{p >= q});
}

/// out[(u, v), k] = scale * P(u, k) . Q(k, v)
struct Pivots {
  int64_t nodes = 0;
  ConstView ends;  ///< [pairs, 2 width]: P, then Q.
  float scale = 1;
};

}  // namespace napgnn
