// Vector helpers of the kernels. Highway includes this once for each target, hence the toggling guard.
#if defined(NAPGNN_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_VECTORS_INL
#undef NAPGNN_VECTORS_INL
#else
#define NAPGNN_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "backend/lanes.hpp"
#include "cpu/simd/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kMostLanes>;
using Vec = hn::Vec<Tag>;
inline constexpr Tag kTag;
inline constexpr int64_t kLanes = hn::MaxLanes(kTag);

HWY_INLINE Vec zero() { return hn::Zero(kTag); }
HWY_INLINE Vec splat(float value) { return hn::Set(kTag, value); }
HWY_INLINE float sum_lanes(Vec v) { return hn::GetLane(hn::SumOfLanes(kTag, v)); }

/// Hides how a pointer was made, so that the vectors after it are at constant offsets. g++ would give each an
/// index register, which costs Intel's cores a second step for every load.
template <class T>
HWY_INLINE T* as_base(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

/// Memory access for a whole vector. Kernels are written once for this and for Tail.
struct Whole {
  HWY_INLINE Vec load(const float* from) const { return hn::LoadU(kTag, from); }
  HWY_INLINE void store(Vec v, float* to) const { hn::StoreU(v, kTag, to); }
  HWY_INLINE Vec or_else(Vec v, Vec) const { return v; }
};

/// Memory access for the first `count` lanes. The others load as 0.
struct Tail {
  int64_t count;

#if HWY_TARGET <= HWY_AVX2 && HWY_ARCH_X86 && !HWY_IS_ASAN
  // x86's masked moves never fault on a lane that is off.
  HWY_INLINE Vec load(const float* from) const { return hn::MaskedLoad(hn::FirstN(kTag, count), kTag, from); }
  HWY_INLINE void store(Vec v, float* to) const { hn::BlendedStore(v, hn::FirstN(kTag, count), kTag, to); }
#else
  HWY_NOINLINE Vec load(const float* from) const {
    float lanes[kLanes] = {};
    for (int64_t i = 0; i < count; ++i) lanes[i] = from[i];
    return hn::LoadU(kTag, lanes);
  }
  HWY_NOINLINE void store(Vec v, float* to) const {
    float lanes[kLanes];
    hn::StoreU(v, kTag, lanes);
    for (int64_t i = 0; i < count; ++i) to[i] = lanes[i];
  }
#endif
  /// `v`, with `other` in the lanes past the end.
  HWY_INLINE Vec or_else(Vec v, Vec other) const { return hn::IfThenElse(hn::FirstN(kTag, count), v, other); }
};

/// Calls body(lanes, column) for each vector of a row, where `lanes` is a Whole or a Tail.
template <class Body>
HWY_INLINE void for_each_vector(int64_t width, const Body& body) {
  int64_t column = 0;
  for (; column + kLanes <= width; column += kLanes) body(Whole{}, column);
  if constexpr (kLanes > 1) {
    if (column < width) body(Tail{width - column}, column);
  }
}

/// Fetches some columns of the row that a later edge reads, of the `left` that follow this one. A loop over
/// edges does too much with each for the processor to look that far ahead by itself.
HWY_INLINE void fetch_ahead(Sources edge, int64_t left, int64_t column, int64_t count) {
  constexpr int64_t kEdgesAhead = 12;
  constexpr int64_t kLineFloats = 16;
  const float* const row = edge[left < kEdgesAhead ? left : kEdgesAhead] + column;
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; i += kLineFloats) __builtin_prefetch(row + i);
}

template <int kValue>
using Int = std::integral_constant<int, kValue>;

/// Calls body(Int<vectors>, lanes, column) for panels that cover a row. A panel's sums stay in registers
/// while the edges stream past.
template <int kMostVectors, class Body>
HWY_INLINE void for_each_panel(int64_t width, const Body& body, int64_t column = 0) {
  for (; column + kMostVectors * kLanes <= width; column += kMostVectors * kLanes) {
    body(Int<kMostVectors>{}, Whole{}, column);
  }
  if constexpr (kMostVectors > 1) {
    for_each_panel<kMostVectors / 2>(width, body, column);
  } else if constexpr (kLanes > 1) {
    if (column < width) body(Int<1>{}, Tail{width - column}, column);
  }
}

/// e^x for x <= 0. NaN stays NaN.
HWY_INLINE Vec exp_of_nonpositive(Vec x) {
  using namespace exp_series;
  const hn::RebindToUnsigned<Tag> bits;
  const Vec rounded = hn::MulAdd(x, splat(kLog2E), splat(kRounder));
  const Vec n = rounded - splat(kRounder);
  const Vec r = hn::NegMulAdd(n, splat(kLn2Low), hn::NegMulAdd(n, splat(kLn2High), x));
  Vec series = splat(kTerms[0]);
#pragma GCC unroll 6
  for (int term = 1; term < 7; ++term) series = hn::MulAdd(series, r, splat(kTerms[term]));
  const Vec power = hn::BitCast(kTag, hn::ShiftLeft<kMantissaBits>(hn::BitCast(bits, rounded)));
  return hn::IfThenZeroElse(x < splat(kLowest), series * power);
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
