#pragma once

// Operations on the pairs of samples that have `nodes` nodes each; backend/witness.hpp has the formulas.
// Neither stores nodes^3 x width numbers.

#include "ops/tensor.hpp"

namespace napgnn {

/// From judgments [pairs, 2 width] and theta [1, width / 2], gives [pairs, width].
///
/// The steps have no slope of their own, so backward [x > 0] takes that of sigmoid(x), and [d = 0] that of
/// 4 sigmoid(d) (1 - sigmoid(d)). The gradient of theta ignores its clipping.
Tensor witness(const Tensor& judgments, const Tensor& theta, int64_t nodes);

/// From ends [pairs, 2 width], the logits [pairs, nodes] of each pair's choice of a third node. They are
/// divided by the root of the width.
Tensor pivot_logits(const Tensor& ends, int64_t nodes);

}  // namespace napgnn
