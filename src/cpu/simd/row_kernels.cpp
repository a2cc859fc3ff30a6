#include <algorithm>
#include <cmath>
#include <type_traits>

#include "backend/dropout.hpp"
#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/row_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/activations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

/// dropout::factor for a vector of columns.
class DropoutFactors {
 public:
  HWY_INLINE explicit DropoutFactors(const Dropout& settings)
      : lane_steps_(hn::Iota(kWords, 0) * hn::Set(kWords, dropout::kColumnStep)),
        threshold_(dropout::threshold(settings)),
        kept_(dropout::kept_factor(settings)) {}

  HWY_INLINE Vec at(uint32_t row_key, int64_t column) const {
    const hn::RebindToSigned<Tag> ints;
    auto word = hn::Set(kWords, row_key + static_cast<uint32_t>(column) * dropout::kColumnStep) + lane_steps_;
    word = hn::Xor(word, hn::ShiftRight<16>(word)) * hn::Set(kWords, dropout::kFirstFactor);
    word = hn::Xor(word, hn::ShiftRight<13>(word)) * hn::Set(kWords, dropout::kSecondFactor);
    const auto dropped = hn::BitCast(ints, hn::ShiftRight<8>(word)) < hn::Set(ints, threshold_);
    return hn::IfThenZeroElse(hn::RebindMask(kTag, dropped), splat(kept_));
  }

 private:
  static constexpr hn::RebindToUnsigned<Tag> kWords{};
  hn::Vec<hn::RebindToUnsigned<Tag>> lane_steps_;
  int32_t threshold_;
  float kept_;
};

/// Each pass is a loop of its own, so that the slow sums over lanes of neighboring rows overlap.
HWY_NOINLINE void find_moments(ConstView x, float epsilon, View moments) {
  const float inverse_width = 1.F / static_cast<float>(x.cols);
  for (int64_t row = 0; row < x.rows; ++row) {
    Vec sum = zero();
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR { sum += lanes.load(x.row(row) + c); });
    moments.row(row)[0] = sum_lanes(sum) * inverse_width;
  }
  for (int64_t row = 0; row < x.rows; ++row) {
    const Vec mean = splat(moments.row(row)[0]);
    Vec squares = zero();
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      const Vec centered = lanes.or_else(lanes.load(x.row(row) + c) - mean, zero());
      squares = hn::MulAdd(centered, centered, squares);
    });
    moments.row(row)[1] = inverse_root(sum_lanes(squares) * inverse_width + epsilon);
  }
}

template <Activation kActivation>
HWY_NOINLINE void transform_with(RowTransform transform, int64_t first_row, ConstView x, ConstView residual,
                                 View out, ConstView moments) {
  const DropoutFactors factors(transform.dropout);
  const bool drops = transform.dropout.rate > 0;
  for (int64_t row = 0; row < x.rows; ++row) {
    const Vec mean = splat(moments ? moments.row(row)[0] : 0);
    const Vec scale = splat(moments ? moments.row(row)[1] : 1);
    const uint32_t row_key = drops ? dropout::row_key(transform.dropout, first_row + row) : 0;
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      Vec y = lanes.load(x.row(row) + c);
      if (moments)
        y = hn::MulAdd((y - mean) * scale, lanes.load(transform.gain + c), lanes.load(transform.bias + c));
      y = activate<kActivation>(y).value;
      if (drops) y *= factors.at(row_key, c);
      if (residual) y += lanes.load(residual.row(row) + c);
      lanes.store(y, out.row(row) + c);
    });
  }
}

template <Activation kActivation>
HWY_NOINLINE void transform_backward_with(RowTransform transform, int64_t first_row, ConstView x,
                                          ConstView moments, ConstView d_out, View d_x, float* d_gain,
                                          float* d_bias, View again) {
  const DropoutFactors factors(transform.dropout);
  const bool drops = transform.dropout.rate > 0;
  for (int64_t row = 0; row < x.rows; ++row) {
    const Vec mean = splat(moments ? moments.row(row)[0] : 0);
    const Vec scale = splat(moments ? moments.row(row)[1] : 1);
    const uint32_t row_key = drops ? dropout::row_key(transform.dropout, first_row + row) : 0;
    Vec sum = zero();
    Vec dot = zero();
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      const Vec unit = lanes.or_else((lanes.load(x.row(row) + c) - mean) * scale, zero());
      const Vec gain = moments ? lanes.load(transform.gain + c) : splat(1);
      const Vec y = moments ? hn::MulAdd(unit, gain, lanes.load(transform.bias + c)) : unit;
      Tangent result = activate<kActivation>(y);
      Vec d_y = lanes.load(d_out.row(row) + c) * result.slope;
      if (drops) {
        const Vec kept = factors.at(row_key, c);
        d_y *= kept;
        result.value *= kept;
      }
      if (again) lanes.store(result.value, again.row(row) + c);
      const Vec d_unit = d_y * gain;
      lanes.store(d_unit, d_x.row(row) + c);
      if (!moments) return;
      lanes.store(hn::MulAdd(d_y, unit, lanes.load(d_gain + c)), d_gain + c);
      lanes.store(d_y + lanes.load(d_bias + c), d_bias + c);
      sum += d_unit;
      dot = hn::MulAdd(d_unit, unit, dot);
    });
    if (!moments) continue;
    const Vec inverse_width = splat(1.F / static_cast<float>(x.cols));
    const Vec shift = hn::SumOfLanes(kTag, sum) * inverse_width;
    const Vec tilt = hn::SumOfLanes(kTag, dot) * inverse_width * scale;
    for_each_vector(x.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      const Vec d_unit = lanes.load(d_x.row(row) + c);
      lanes.store(hn::NegMulAdd(lanes.load(x.row(row) + c) - mean, tilt, d_unit - shift) * scale,
                  d_x.row(row) + c);
    });
  }
}

template <class Body>
void with_activation(Activation activation, const Body& body) {
  switch (activation) {
    case Activation::kIdentity:
      return body(std::integral_constant<Activation, Activation::kIdentity>{});
    case Activation::kRelu:
      return body(std::integral_constant<Activation, Activation::kRelu>{});
    case Activation::kGelu:
      return body(std::integral_constant<Activation, Activation::kGelu>{});
    case Activation::kGeluTanh:
      return body(std::integral_constant<Activation, Activation::kGeluTanh>{});
  }
}

void transform(const RowTransform& steps, int64_t first_row, ConstView x, ConstView residual, View out,
               View moments) {
  if (moments) find_moments(x, steps.epsilon, moments);
  with_activation(steps.activation, [&](auto activation) HWY_ATTR {
    transform_with<decltype(activation)::value>(steps, first_row, x, residual, out, moments);
  });
}

void transform_backward(const RowTransform& steps, int64_t first_row, ConstView x, ConstView moments,
                        ConstView d_out, View d_x, float* d_gain, float* d_bias, View again) {
  with_activation(steps.activation, [&](auto activation) HWY_ATTR {
    transform_backward_with<decltype(activation)::value>(steps, first_row, x, moments, d_out, d_x, d_gain,
                                                         d_bias, again);
  });
}

struct Odds {
  float top, total;
};

/// out = e^(logits - the largest), if `out` is present.
HWY_INLINE Odds find_odds(const float* logits, int64_t classes, float* out) {
  Vec top = splat(-INFINITY);
  for_each_vector(classes, [&](auto lanes, int64_t c)
                               HWY_ATTR { top = hn::Max(top, lanes.or_else(lanes.load(logits + c), top)); });
  top = hn::MaxOfLanes(kTag, top);
  Vec sum = zero();
  for_each_vector(classes, [&](auto lanes, int64_t c) HWY_ATTR {
    const Vec odds = lanes.or_else(exp_of_nonpositive(lanes.load(logits + c) - top), zero());
    if (out) lanes.store(odds, out + c);
    sum += odds;
  });
  return {hn::GetLane(top), sum_lanes(sum)};
}

void classify(View rows, int32_t* best) {
  thread_local ThreadScratch memory;
  float* const odds = memory.floats(rows.cols);
  for (int64_t row = 0; row < rows.rows; ++row) {
    float* const values = rows.row(row);
    const Odds found = find_odds(values, rows.cols, odds);
    best[row] = static_cast<int32_t>(std::find(values, values + rows.cols, found.top) - values);
    for_each_vector(rows.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(lanes.load(odds + c) / splat(found.total), values + c);
    });
  }
}

float cross_entropy(const float* logits, int64_t classes, float target, float scale, float* d_logits) {
  if (!(target >= 0 && target < static_cast<float>(classes))) {
    const float cost = std::isnan(target) ? 0.F : NAN;
    if (d_logits) std::fill_n(d_logits, classes, cost);
    return cost;
  }
  const Odds odds = find_odds(logits, classes, d_logits);
  const auto label = static_cast<int64_t>(target);
  if (d_logits) {
    for_each_vector(classes, [&](auto lanes, int64_t c) HWY_ATTR {
      lanes.store(lanes.load(d_logits + c) * splat(scale / odds.total), d_logits + c);
    });
    d_logits[label] -= scale;
  }
  return std::log(odds.total) + (odds.top - logits[label]);
}

HWY_INLINE Tangent element_loss(Loss loss, Vec logit, Vec target) {
  if (loss == Loss::kBinaryCrossEntropy) {
    return {softplus(logit) - logit * target, sigmoid(logit).value - target};
  }
  const Vec error = logit - target;
  if (loss == Loss::kSquaredError) return {error * error, error + error};
  return {hn::Abs(error), hn::IfThenZeroElse(error == zero(), hn::CopySign(splat(1), error))};
}

float loss(Loss kind, ConstView logits, ConstView targets, float scale, View d_logits) {
  if (kind == Loss::kCrossEntropy) {
    float total = 0;
    for (int64_t row = 0; row < logits.rows; ++row) {
      total += cross_entropy(logits.row(row), logits.cols, targets.row(row)[0], scale,
                             d_logits ? d_logits.row(row) : nullptr);
    }
    return total;
  }
  Vec total = zero();
  for_each_vector(logits.size(), [&](auto lanes, int64_t i) HWY_ATTR {
    const Vec target = lanes.or_else(lanes.load(targets.data + i), splat(NAN));
    const Tangent term = element_loss(kind, lanes.load(logits.data + i), target);
    total += hn::IfThenZeroElse(hn::IsNaN(target), term.value);
    if (d_logits)
      lanes.store(hn::IfThenZeroElse(hn::IsNaN(target), term.slope * splat(scale)), d_logits.data + i);
  });
  return sum_lanes(total);
}

RowKernels row_kernels() { return {transform, transform_backward, loss, classify}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(row_kernels);
RowKernels best_row_kernels() { return HWY_DYNAMIC_DISPATCH(row_kernels)(); }

}  // namespace napgnn::cpu
#endif
