// Activations and their slopes. Highway includes this once for each target, hence the toggling guard.
#if defined(NAPGNN_ACTIVATIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_ACTIVATIONS_INL
#undef NAPGNN_ACTIVATIONS_INL
#else
#define NAPGNN_ACTIVATIONS_INL
#endif

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

/// A function and its derivative. The compiler drops whichever the caller ignores.
struct Tangent {
  Vec value, slope;
};

HWY_INLINE Tangent sigmoid(Vec x) {
  const Vec small = exp_of_nonpositive(hn::Neg(hn::Abs(x)));
  const Vec upper = splat(1) / (splat(1) + small);
  const Vec lower = small * upper;
  return {hn::IfThenElse(x < zero(), lower, upper), lower * upper};
}

/// log(1 + x) for x in [0, 1], as 2 atanh(x / (2 + x)). The first term left out is below 1e-8.
HWY_INLINE Vec log_one_plus(Vec x) {
  const Vec s = x / (splat(2) + x);
  Vec series = splat(2.F / 13);
#pragma GCC unroll 6
  for (int odd = 11; odd > 0; odd -= 2)
    series = hn::MulAdd(series, s * s, splat(2.F / static_cast<float>(odd)));
  return series * s;
}

HWY_INLINE Vec softplus(Vec x) {
  return hn::IfThenZeroElse(x < zero(), x) + log_one_plus(exp_of_nonpositive(hn::Neg(hn::Abs(x))));
}

/// x times the normal distribution function, whose tail is formula 26.2.17 of Abramowitz and Stegun (error
/// below 7.5e-8). It shares its one exponential with the density that the slope needs.
HWY_INLINE Tangent gelu(Vec x) {
  const Vec density = splat(0.3989422804F) * exp_of_nonpositive(splat(-0.5F) * x * x);
  const Vec t = splat(1) / hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1));
  Vec series = hn::MulAdd(splat(1.330274429F), t, splat(-1.821255978F));
  series = hn::MulAdd(series, t, splat(1.781477937F));
  series = hn::MulAdd(series, t, splat(-0.356563782F));
  series = hn::MulAdd(series, t, splat(0.319381530F));
  const Vec tail = density * (series * t);
  const Vec below = hn::IfThenElse(x < zero(), tail, splat(1) - tail);
  return {x * below, hn::MulAdd(x, density, below)};
}

/// x (1 + tanh(u)) / 2 = x sigmoid(2u), with u = sqrt(2 / pi) (x + 0.044715 x^3).
HWY_INLINE Tangent gelu_tanh(Vec x) {
  constexpr float kLinear = 1.5957691216F;
  constexpr float kCubic = kLinear * 0.044715F;
  const Tangent gate = sigmoid(x * hn::MulAdd(x * x, splat(kCubic), splat(kLinear)));
  const Vec inner_slope = hn::MulAdd(x * x, splat(3 * kCubic), splat(kLinear));
  return {x * gate.value, hn::MulAdd(x * gate.slope, inner_slope, gate.value)};
}

template <Activation kActivation>
HWY_INLINE Tangent activate(Vec x) {
  if constexpr (kActivation == Activation::kGelu) return gelu(x);
  if constexpr (kActivation == Activation::kGeluTanh) return gelu_tanh(x);
  if constexpr (kActivation == Activation::kRelu) {
    return {hn::IfThenZeroElse(x < zero(), x), hn::IfThenElseZero(x > zero(), splat(1))};  // Keeps a NaN.
  }
  return {x, splat(1)};
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
