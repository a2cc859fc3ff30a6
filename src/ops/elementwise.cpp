#include "ops/elementwise.hpp"

#include "ops/checks.hpp"
#include "ops/dense.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

Tensor apply(Formula formula, const Tensor& a, const Tensor& b = {}, const Tensor& c = {}) {
  Tensor out(a.backend(), a.rows(), a.cols());
  a.backend().elementwise(formula, {a.data(), (b ? b : a).data(), (c ? c : a).data()}, out.size(),
                          out.data());
  return out;
}

/// The backward pass applies the formula `slope` to the upstream gradient and the result.
Tensor unary(const char* name, Formula formula, Formula slope, const Tensor& x) {
  const Check present(name, x);
  Tensor out = apply(formula, x);
  if (recording(x)) {
    record(out, [slope, kept = out, d_x = x.gradient()](const Tensor& d_out) {
      d_x.add(apply(slope, d_out, kept));
    });
  }
  return out;
}

}  // namespace

Tensor negative(const Tensor& x) { return unary("negative", Formula::kNegative, Formula::kNegative, x); }

Tensor sigmoid(const Tensor& x) { return unary("sigmoid", Formula::kSigmoid, Formula::kSigmoidSlope, x); }

Tensor probabilities(const Tensor& log_probabilities) {
  return unary("probabilities", Formula::kExp, Formula::kProduct, log_probabilities);
}

Tensor leaky_relu(const Tensor& x) { return unary("leaky_relu", Formula::kLeaky, Formula::kLeaky, x); }

Tensor inverse_roots(const Tensor& x) {
  return unary("inverse_roots", Formula::kInverseRoot, Formula::kInverseRootSlope, x);
}

Tensor exponential(const Tensor& x) { return unary("exp", Formula::kAnyExp, Formula::kProduct, x); }

Tensor filled_like(const Tensor& x, float value) {
  const Check present("filled_like", x);
  return Tensor::filled(x.backend(), x.rows(), x.cols(), value);
}

Tensor scaled(const Tensor& x, float factor) { return multiply(x, filled_like(x, factor)); }

Tensor subtract(const Tensor& a, const Tensor& b) { return add(a, negative(b)); }

Tensor divide(const Tensor& a, const Tensor& b) {
  Check("divide", a).required("b", b, a.rows(), a.cols());
  Tensor out = apply(Formula::kQuotient, a, b);
  if (!recording(a, b)) return out;
  record(out, [b, kept = out, d_a = a.gradient()](const Tensor& d_out) {
    const Tensor share = apply(Formula::kQuotient, d_out, b);
    if (b.gradient()) b.gradient().add(apply(Formula::kNegative, apply(Formula::kProduct, share, kept)));
    d_a.add(share);
  });
  return out;
}

Tensor clamped(const Tensor& x, float least, float most) {
  const Tensor low = filled_like(x, least);
  const Tensor high = filled_like(x, most);
  Tensor out = apply(Formula::kClamp, x, low, high);
  if (!recording(x)) return out;
  record(out, [x, low, high](const Tensor& d_out) {
    x.gradient().add(apply(Formula::kIfLess, apply(Formula::kIfLess, d_out, low, x), x, high));
  });
  return out;
}

Tensor hyperbolic_tangent(const Tensor& x) {
  return unary("hyperbolic_tangent", Formula::kTanh, Formula::kTanhSlope, x);
}

Tensor root_of_variance(const Tensor& x) {
  return unary("root_of_variance", Formula::kRoot, Formula::kRootSlope, x);
}

Tensor multiply(const Tensor& a, const Tensor& b) {
  Check("multiply", a).required("b", b, a.rows(), a.cols());
  Tensor out = apply(Formula::kProduct, a, b);
  if (!recording(a, b)) return out;
  record(out, [a, b](const Tensor& d_out) {
    if (a.gradient()) a.gradient().add(apply(Formula::kProduct, d_out, b));
    if (b.gradient()) b.gradient().add(apply(Formula::kProduct, d_out, a));
  });
  return out;
}

Tensor add_gated(const Tensor& addend, const Tensor& gate, const Tensor& x) {
  Check("add_gated", x)
      .required("addend", addend, x.rows(), x.cols())
      .required("gate", gate, x.rows(), x.cols());
  const Tensor share = apply(Formula::kSigmoid, gate);
  Tensor out = apply(Formula::kProductSum, share, x, addend);
  if (!recording(addend, gate, x)) return out;
  record(out, [share, x, d_addend = addend.gradient(), d_gate = gate.gradient()](const Tensor& d_out) {
    const Tensor d_x = apply(Formula::kProduct, d_out, share);
    if (d_gate) d_gate.add(apply(Formula::kGateSlope, d_x, share, x));
    x.gradient().add(d_x);
    d_addend.add(d_out);
  });
  return out;
}

Tensor blend(const Tensor& share, const Tensor& a, const Tensor& b) {
  Check("blend", share)
      .required("a", a, share.rows(), share.cols())
      .required("b", b, share.rows(), share.cols());
  Tensor out = apply(Formula::kBlend, share, a, b);
  if (!recording(share, a, b)) return out;
  record(out, [share, a, b](const Tensor& d_out) {
    if (share.gradient()) share.gradient().add(apply(Formula::kGap, d_out, a, b));
    if (a.gradient()) a.gradient().add(apply(Formula::kProduct, d_out, share));
    if (b.gradient()) b.gradient().add(apply(Formula::kRemainder, d_out, share));
  });
  return out;
}

void move_towards(const Tensor& x, const Tensor& goal, float share) {
  const Tensor shares = Tensor::filled(x.backend(), x.rows(), x.cols(), share);
  x.backend().elementwise(Formula::kBlend, {shares.data(), goal.data(), x.data()}, x.size(), x.data());
}

}  // namespace napgnn
