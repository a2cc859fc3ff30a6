// A row's heads: a dot product for each, and a factor for each. Highway includes this once for each target.
#if defined(NAPGNN_HEADS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_HEADS_INL
#undef NAPGNN_HEADS_INL
#else
#define NAPGNN_HEADS_INL
#endif

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

// Dot products. Summing the lanes of one vector is slow, so the products of many edges are laid in a row and
// neighboring lanes are added until one is left for each head. That keeps every lane busy at any degree, and
// adds in the same order for every edge, so equal keys give equal logits.

/// Walks along the rows of `a` and `b`, edge after edge. Past the last edge it repeats that one.
struct ProductCursor {
  Sources a, b, last_a;
  int64_t width;
  int64_t column = 0;

  HWY_INLINE void advance(int64_t columns) {
    fetch_ahead(b, last_a - a, column, columns);
    column += columns;
    if (column < width) return;
    column = 0;
    if (a == last_a) return;
    ++a;
    ++b;
  }
};

/// The sums of each kCount neighboring lanes among the next kCount vectors. multiply() gives one for each
/// `span` columns. Runs of kRun of them lie within one edge, so the cursor moves once for each run.
template <int kCount, int kRun, class Multiply>
HWY_INLINE Vec fold(ProductCursor& cursor, int64_t span, const Multiply& multiply, int64_t offset = 0) {
  Vec sums;
  if constexpr (kCount == 1) {
    sums = multiply(as_base(*cursor.a + cursor.column) + offset, as_base(*cursor.b + cursor.column) + offset);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Vec low = fold<kCount / 2, kRun>(cursor, span, multiply, offset);
    const Vec high =
        fold<kCount / 2, kRun>(cursor, span, multiply, kCount <= kRun ? offset + kCount / 2 * span : 0);
    sums = hn::ConcatEven(kTag, high, low) + hn::ConcatOdd(kTag, high, low);
#endif
  }
  if constexpr (kCount == kRun) cursor.advance(kRun * span);
  return sums;
}

struct Dots {
  Sources a, b;
  int64_t num_edges, width, heads;
  float* out;
};

/// kFold lanes of multiply()'s vectors belong to one head.
template <int kFold, int kRun, class Multiply>
HWY_INLINE void fold_all(Dots dots, int64_t span, const Multiply& multiply) {
  ProductCursor cursor = {dots.a, dots.b, dots.a + dots.num_edges - 1, dots.width};
  for (int64_t i = 0; i < dots.num_edges * dots.heads; i += kLanes) {
    hn::StoreU(fold<kFold, kRun>(cursor, span, multiply), kTag, dots.out + i);
  }
}

template <int kVectors>
struct MultiplyVectors {
  HWY_INLINE Vec operator()(const float* x, const float* y) const {
    Vec sum = Whole{}.load(x) * Whole{}.load(y);
#pragma GCC unroll 4
    for (int i = 1; i < kVectors; ++i)
      sum = hn::MulAdd(Whole{}.load(x + i * kLanes), Whole{}.load(y + i * kLanes), sum);
    return sum;
  }
};

template <int kFold, int kVectors>
HWY_NOINLINE void regular_dots(Dots dots) {
  constexpr int64_t kSpan = kVectors * kLanes;
  if constexpr (kFold >= 4) {
    if (dots.width % (4 * kSpan) == 0) return fold_all<kFold, 4>(dots, kSpan, MultiplyVectors<kVectors>());
  }
  fold_all<kFold, 1>(dots, kSpan, MultiplyVectors<kVectors>());
}

struct MultiplyAnyWidth {
  int64_t head_width;

  HWY_NOINLINE Vec operator()(const float* x, const float* y) const {
    Vec sum = zero();
    for_each_vector(head_width, [&](auto lanes, int64_t c) HWY_ATTR {
      sum = hn::MulAdd(lanes.load(x + c), lanes.load(y + c), sum);
    });
    return sum;
  }
};

inline void head_dots(Sources a, Sources b, int64_t num_edges, int64_t width, int64_t heads, float* out) {
  if (num_edges == 0) return;
  const Dots dots = {a, b, num_edges, width, heads, out};
  const int64_t head_width = width / heads;
  if (head_width == kLanes) return regular_dots<kLanes, 1>(dots);
  if (head_width == 2 * kLanes) return regular_dots<kLanes, 2>(dots);
  if (head_width == 4 * kLanes) return regular_dots<kLanes, 4>(dots);
  if constexpr (kLanes >= 4) {
    if (width % kLanes == 0 && 2 * head_width == kLanes) return regular_dots<kLanes / 2, 1>(dots);
    if (width % kLanes == 0 && 4 * head_width == kLanes) return regular_dots<kLanes / 4, 1>(dots);
  }
  fold_all<kLanes, 1>(dots, head_width, MultiplyAnyWidth{head_width});
}

// How the factors of an edge's heads are spread over the vector that starts at `column`.

struct NoFactors {
  NoFactors() = default;
  NoFactors(int64_t, int64_t, int64_t) {}
};

/// The vector lies within one head.
struct OneHead {
  int64_t head = 0;

  OneHead() = default;
  OneHead(int64_t column, int64_t head_width, int64_t) : head(column / head_width) {}
  HWY_INLINE Vec spread(const float* factors) const { return splat(factors[head]); }
};

struct SeveralHeads {
  int64_t head = 0;
  hn::Vec<hn::RebindToSigned<Tag>> head_of_lane;

  HWY_INLINE SeveralHeads() : head_of_lane(hn::Zero(hn::RebindToSigned<Tag>())) {}
  HWY_INLINE SeveralHeads(int64_t column, int64_t head_width, int64_t heads) : head(column / head_width) {
    int32_t lanes[kLanes];
    int64_t within = column % head_width;
    for (int32_t lane = 0, offset = 0; lane < kLanes; ++lane) {
      lanes[lane] = offset;
      if (++within == head_width && head + offset + 1 < heads) {
        within = 0;
        ++offset;
      }
    }
    head_of_lane = hn::LoadU(hn::RebindToSigned<Tag>(), lanes);
  }
  HWY_INLINE Vec spread(const float* factors) const {
    return hn::TableLookupLanes(hn::LoadU(kTag, factors + head), hn::IndicesFromVec(kTag, head_of_lane));
  }
};

/// Calls body(a spreader) with the quickest that fits.
template <class Body>
HWY_INLINE void with_spreader(int64_t width, int64_t heads, const Body& body) {
  if (heads == 1 || width / heads % kLanes == 0) {
    body(std::type_identity<OneHead>());
  } else if constexpr (kLanes > 1) {
    body(std::type_identity<SeveralHeads>());
  }
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
