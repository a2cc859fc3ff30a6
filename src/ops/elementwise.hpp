#pragma once

#include "ops/tensor.hpp"

namespace napgnn {

// The arguments of one call have one shape.

Tensor negative(const Tensor& x);
Tensor sigmoid(const Tensor& x);
/// e^x, for x <= 0.
Tensor probabilities(const Tensor& log_probabilities);
/// With a slope of 0.01 below 0.
Tensor leaky_relu(const Tensor& x);
/// 1 / sqrt(x), and 0 where x is not above 0.
Tensor inverse_roots(const Tensor& x);
Tensor hyperbolic_tangent(const Tensor& x);
/// The square root; but 0, with no gradient, up to 1e-5, below which its slope would grow without bound.
Tensor root_of_variance(const Tensor& x);
Tensor exponential(const Tensor& x);
/// It passes no gradient at or beyond the ends.
Tensor clamped(const Tensor& x, float least, float most);
Tensor filled_like(const Tensor& x, float value);
Tensor scaled(const Tensor& x, float factor);
Tensor subtract(const Tensor& a, const Tensor& b);
Tensor divide(const Tensor& a, const Tensor& b);
Tensor multiply(const Tensor& a, const Tensor& b);
/// addend + sigmoid(gate) * x
Tensor add_gated(const Tensor& addend, const Tensor& gate, const Tensor& x);
/// share * a + (1 - share) * b
Tensor blend(const Tensor& share, const Tensor& a, const Tensor& b);

/// Moves x that share of the way to `goal`, in place and with no gradient.
void move_towards(const Tensor& x, const Tensor& goal, float share);

}  // namespace napgnn
