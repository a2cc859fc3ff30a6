#include <algorithm>

#include "cpu/simd/network_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/segment_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/activations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec evaluate(Formula formula, Vec a, Vec b, Vec c) {
  switch (formula) {
    case Formula::kNegative:
      return hn::Neg(a);
    case Formula::kExp:
      return exp_of_nonpositive(a);
    case Formula::kSigmoid:
      return sigmoid(a).value;
    case Formula::kProduct:
      return a * b;
    case Formula::kLeaky:
      return hn::IfThenElse(b < zero(), a * splat(kLeakySlope), a);
    case Formula::kSigmoidSlope:
      return a * b * (splat(1) - b);
    case Formula::kRemainder:
      return a * (splat(1) - b);
    case Formula::kGap:
      return a * (b - c);
    case Formula::kInverseRoot:
      return hn::IfThenElseZero(a > zero(), splat(1) / hn::Sqrt(a));
    case Formula::kTanh: {
      // Near 0 the difference would cancel, so there it is the series.
      const Vec square = a * a;
      Vec series = splat(62.F / 2835);
      for (const float term : {-17.F / 315, 2.F / 15, -1.F / 3, 1.F})
        series = hn::MulAdd(series, square, splat(term));
      return hn::IfThenElse(square < splat(0.09F), a * series, sigmoid(a + a).value * splat(2) - splat(1));
    }
    case Formula::kTanhSlope:
      return a * hn::NegMulAdd(b, b, splat(1));
    case Formula::kRoot:
      return hn::IfThenZeroElse(a <= splat(kLeastVariance), hn::Sqrt(a));
    case Formula::kRootSlope:
      return hn::IfThenZeroElse(b == zero(), a / (b + b));
    case Formula::kProductSum:
      return hn::MulAdd(a, b, c);
    case Formula::kGateSlope:
      return a * (splat(1) - b) * c;
    case Formula::kAnyExp: {
      const Vec small = exp_of_nonpositive(hn::Neg(hn::Abs(a)));
      return hn::IfThenElse(a > zero(), splat(1) / small, small);
    }
    case Formula::kQuotient:
      return a / b;
    case Formula::kClamp:
      return hn::IfThenElse(a < b, b, hn::IfThenElse(a > c, c, a));
    case Formula::kIfLess:
      return hn::IfThenElseZero(b < c, a);
    case Formula::kInverseRootSlope:
      return splat(-0.5F) * a * b * b * b;
    case Formula::kBlend:
      break;
  }
  return hn::MulAdd(a, b, (splat(1) - a) * c);
}

void elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) {
  for_each_vector(count, [=](auto lanes, int64_t i) HWY_ATTR {
    lanes.store(evaluate(formula, lanes.load(in.a + i), lanes.load(in.b + i), lanes.load(in.c + i)), out + i);
  });
}

void triplet_max(const Triplets& given, const Csr& edges, RowRange rows, View out) {
  const Triplets triplets = given;  // Copies, which no store can alias.
  const Csr csr = edges;
  // Winners move as the bits of floats, for the sake of Tail.
  const auto bits = [](int64_t slot) HWY_ATTR {
    return hn::BitCast(kTag, hn::Set(hn::RebindToSigned<Tag>(), static_cast<int32_t>(slot)));
  };
  for (int64_t k = rows.first; k < rows.end; ++k) {
    for (int64_t slot = csr.offsets[k]; slot < csr.offsets[k + 1]; ++slot) {
      for_each_vector(out.cols, [&](auto lanes, int64_t c) HWY_ATTR {
        Vec best = zero();
        Vec first = bits(-1);
        Vec second = first;
        auto unset = hn::FirstN(kTag, kLanes);
        for_each_shared_neighbor(csr, csr.neighbors[slot], k, [&](int64_t left, int64_t right) HWY_ATTR {
          const Vec value =
              lanes.load(triplets.first.row(left) + c) + lanes.load(triplets.second.row(right) + c);
          const auto wins = hn::Or(value > best, hn::Or(unset, hn::IsNaN(value)));
          best = hn::IfThenElse(wins, value, best);
          first = hn::IfThenElse(wins, bits(left), first);
          second = hn::IfThenElse(wins, bits(right), second);
          unset = hn::FirstN(kTag, 0);
        });
        lanes.store(best, out.row(slot) + c);
        if (triplets.first_winners == nullptr) return;
        lanes.store(first, reinterpret_cast<float*>(triplets.first_winners + slot * out.cols + c));
        lanes.store(second, reinterpret_cast<float*>(triplets.second_winners + slot * out.cols + c));
      });
    }
  }
}

void log_softmax(const Csr& csr, RowRange rows, const float* logits, float* out) {
  for (int64_t row = rows.first; row < rows.end; ++row) {
    const int64_t count = csr.degree(row);
    const float* x = logits + csr.offsets[row];
    Vec top = splat(-INFINITY);
    for_each_vector(count, [&](auto lanes, int64_t i)
                               HWY_ATTR { top = hn::Max(top, lanes.or_else(lanes.load(x + i), top)); });
    top = hn::MaxOfLanes(kTag, top);
    Vec mass = zero();
    for_each_vector(count, [&](auto lanes, int64_t i) HWY_ATTR {
      mass += lanes.or_else(exp_of_nonpositive(lanes.or_else(lanes.load(x + i) - top, zero())), zero());
    });
    const Vec shift = splat(std::log(sum_lanes(mass)));
    for_each_vector(count, [&](auto lanes, int64_t i) HWY_ATTR {
      lanes.store(lanes.load(x + i) - top - shift, out + csr.offsets[row] + i);
    });
  }
}

void log_softmax_backward(const Csr& csr, RowRange rows, const float* out, const float* d_out,
                          float* d_logits) {
  for (int64_t row = rows.first; row < rows.end; ++row) {
    const int64_t first = csr.offsets[row];
    Vec sum = zero();
    for_each_vector(csr.degree(row),
                    [&](auto lanes, int64_t i) HWY_ATTR { sum += lanes.load(d_out + first + i); });
    sum = hn::SumOfLanes(kTag, sum);
    for_each_vector(csr.degree(row), [&](auto lanes, int64_t i) HWY_ATTR {
      const Vec share = exp_of_nonpositive(lanes.load(out + first + i));
      lanes.store(hn::NegMulAdd(share, sum, lanes.load(d_out + first + i)), d_logits + first + i);
    });
  }
}

SegmentKernels segment_kernels() { return {elementwise, triplet_max, log_softmax, log_softmax_backward}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(segment_kernels);
SegmentKernels best_segment_kernels() { return HWY_DYNAMIC_DISPATCH(segment_kernels)(); }

}  // namespace napgnn::cpu
#endif
