// Lays out the factors of a product. Highway includes this once for each target.
#if defined(NAPGNN_PACKING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_PACKING_INL
#undef NAPGNN_PACKING_INL
#else
#define NAPGNN_PACKING_INL
#endif

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

/// Both rounded to bfloat16, side by side in each lane.
HWY_INLINE Vec paired(Vec low, Vec high) {
  const hn::RebindToUnsigned<Tag> words;
  const auto rounded = [&](Vec x) HWY_ATTR {
    const auto bits = hn::BitCast(words, x);
    return hn::ShiftRight<16>(bits + hn::Set(words, 0x7FFF) +
                              hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1)));
  };
  return hn::BitCast(kTag, hn::Or(rounded(low), hn::ShiftLeft<16>(rounded(high))));
}

/// to[i] = rows 2i and 2i + 1 of `from`, paired.
inline void pair_rows(ConstView from, View to) {
  for (int64_t row = 0; row < from.rows; row += 2) {
    for_each_vector(from.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      const Vec next = row + 1 < from.rows ? lanes.load(from.row(row + 1) + c) : zero();
      lanes.store(paired(lanes.load(from.row(row) + c), next), to.row(row / 2) + c);
    });
  }
}

/// The same for columns. The rows of `to` are whole vectors.
inline void pair_columns([[maybe_unused]] ConstView from, [[maybe_unused]] View to) {
#if HWY_TARGET != HWY_SCALAR
  for (int64_t row = 0; row < from.rows; ++row) {
    const auto load = [&](int64_t c) HWY_ATTR {
      return c >= from.cols ? zero() : Tail{std::min(kLanes, from.cols - c)}.load(from.row(row) + c);
    };
    for (int64_t c = 0; c < from.cols; c += 2 * kLanes) {
      const Vec low = load(c);
      const Vec high = load(c + kLanes);
      Whole{}.store(paired(hn::ConcatEven(kTag, high, low), hn::ConcatOdd(kTag, high, low)),
                    to.row(row) + c / 2);
    }
  }
#endif
}

/// A square of kLanes, by rounds that each part the even columns from the odd ones.
HWY_INLINE void transpose_square(ConstView from, float* to, int64_t stride, int64_t count) {
  Vec rows[kLanes];
#pragma GCC unroll 16
  for (int r = 0; r < kLanes; ++r) {
    rows[r] = r >= from.rows    ? zero()
              : count == kLanes ? Whole{}.load(from.row(r))
                                : Tail{count}.load(from.row(r));
  }
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int round = 1; round < kLanes; round *= 2) {
    Vec next[kLanes];
#pragma GCC unroll 8
    for (int r = 0; r < kLanes / 2; ++r) {
      next[r] = hn::ConcatEven(kTag, rows[2 * r + 1], rows[2 * r]);
      next[r + kLanes / 2] = hn::ConcatOdd(kTag, rows[2 * r + 1], rows[2 * r]);
    }
#pragma GCC unroll 16
    for (int r = 0; r < kLanes; ++r) rows[r] = next[r];
  }
#endif
#pragma GCC unroll 16
  for (int r = 0; r < kLanes; ++r) {
    if (r < count) Whole{}.store(rows[r], to + r * stride);
  }
}

/// The columns of `panel` past those of `b` become 0.
inline void fill_panel(ConstView b, bool transposed, View panel) {
  for (int64_t row = 0; !transposed && row < b.rows; ++row) {
    for_each_vector(b.cols, [&](auto lanes, int64_t c)
                                HWY_ATTR { Whole{}.store(lanes.load(b.row(row) + c), panel.row(row) + c); });
  }
  for (int64_t c = 0; transposed && c < b.rows; c += kLanes) {
    for (int64_t row = 0; row < b.cols; row += kLanes) {
      transpose_square({b.row(c) + row, b.rows - c, kLanes, b.stride}, panel.row(row) + c, panel.stride,
                       std::min(kLanes, b.cols - row));
    }
  }
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
