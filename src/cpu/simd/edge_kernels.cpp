#include <type_traits>

#include "backend/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/edge_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

// Dot products. Summing the lanes of one vector is slow, so the products of many edges are laid in a row and
// neighboring lanes are added until one is left for each head. That keeps every lane busy at any degree, and
// adds in the same order for every edge, so equal keys give equal logits.

/// Walks along the rows of `a` and `b`, edge after edge. Past the last edge it repeats that one.
struct ProductCursor {
  Sources a, b, last_a;
  int64_t width;
  int64_t column = 0;

  HWY_INLINE void advance(int64_t columns) {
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

void head_dots(Sources a, Sources b, int64_t num_edges, int64_t width, int64_t heads, float* out) {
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

template <class Factors>
HWY_NOINLINE void weighted_sums_with(Runs runs, Sources sources, const float* factors, int64_t heads,
                                     bool accumulate, View out) {
  for_each_panel<8>(out.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    [[maybe_unused]] Factors spreads[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) spreads[i] = Factors(column + i * kLanes, out.cols / heads, heads);
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      float* const target = out.row(row) + column;
      Vec sums[kVectors];
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) sums[i] = accumulate ? lanes.load(target + i * kLanes) : zero();
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
        const float* const source = as_base(sources[e] + column);
#pragma GCC unroll 8
        for (int i = 0; i < kVectors; ++i) {
          if constexpr (std::is_same_v<Factors, NoFactors>) {
            sums[i] += lanes.load(source + i * kLanes);
          } else {
            sums[i] =
                hn::MulAdd(spreads[i].spread(factors + e * heads), lanes.load(source + i * kLanes), sums[i]);
          }
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) lanes.store(sums[i], target + i * kLanes);
    }
  });
}

void weighted_sums(Runs runs, Sources sources, const float* head_factors, int64_t heads, bool accumulate,
                   View out) {
  if (head_factors == nullptr) {
    weighted_sums_with<NoFactors>(runs, sources, nullptr, 1, accumulate, out);
  } else if (heads == 1 || out.cols / heads % kLanes == 0) {
    weighted_sums_with<OneHead>(runs, sources, head_factors, heads, accumulate, out);
  } else if constexpr (kLanes > 1) {
    weighted_sums_with<SeveralHeads>(runs, sources, head_factors, heads, accumulate, out);
  }
}

void scaled_copies(Sources sources, const float* head_factors, int64_t num_edges, int64_t width,
                   int64_t heads, bool accumulate, float* const* targets) {
  const int64_t head_width = width / heads;
  for (int64_t e = 0; e < num_edges; ++e) {
    for (int64_t head = 0; head < heads; ++head) {
      const Vec factor = splat(head_factors ? head_factors[e * heads + head] : 1.F);
      const float* const source = sources[e] + head * head_width;
      float* const target = targets[e] + head * head_width;
      for_each_vector(head_width, [=](auto lanes, int64_t c) HWY_ATTR {
        lanes.store(hn::MulAdd(factor, lanes.load(source + c), accumulate ? lanes.load(target + c) : zero()),
                    target + c);
      });
    }
  }
}

/// Forward and backward must round a message alike, or no message would equal the maximum.
template <bool kPlain, class Lanes>
HWY_INLINE Vec message_at(const MessageSources& messages, int64_t e, Lanes lanes, int64_t column) {
  Vec message = lanes.load(messages.first[e] + column);
  if constexpr (!kPlain) {
    if (messages.second) message += lanes.load(messages.second[e] + column);
    if (messages.weights) message *= splat(messages.weights[e]);
  }
  return message;
}

template <bool kLargest, bool kPlain>
HWY_NOINLINE void select_with(Runs runs, MessageSources messages, View out, View ties) {
  for_each_panel<4>(out.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      const bool empty = runs.offsets[row] == runs.offsets[row + 1];
      Vec best[kVectors];
      Vec count[kVectors];
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        best[i] = splat(empty ? 0.F : SelectingReducer<kLargest>::start().value);
        count[i] = zero();
      }
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
#pragma GCC unroll 4
        for (int i = 0; i < kVectors; ++i) {
          const Vec message = message_at<kPlain>(messages, e, lanes, column + i * kLanes);
          const auto wins = hn::Or(kLargest ? message > best[i] : message < best[i], hn::IsNaN(message));
          count[i] = hn::IfThenElse(wins, splat(1),
                                    hn::IfThenElse(message == best[i], count[i] + splat(1), count[i]));
          best[i] = hn::IfThenElse(wins, message, best[i]);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        lanes.store(best[i], out.row(row) + column + i * kLanes);
        if (ties) lanes.store(count[i], ties.row(row) + column + i * kLanes);
      }
    }
  });
}

void select(bool largest, Runs runs, MessageSources messages, View out, View ties) {
  if (!largest) return select_with<false, false>(runs, messages, out, ties);
  if (messages.second || messages.weights) return select_with<true, false>(runs, messages, out, ties);
  select_with<true, true>(runs, messages, out, ties);
}

template <bool kPlain>
HWY_NOINLINE void select_backward_with(Runs runs, MessageSources messages, Sources winners, Sources shares,
                                       View d_rows, float* const* d_edges) {
  for_each_panel<kPlain ? 8 : 2>(d_rows.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      Vec sums[kVectors];
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) sums[i] = zero();
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
#pragma GCC unroll 8
        for (int i = 0; i < kVectors; ++i) {
          const int64_t c = column + i * kLanes;
          const auto won = message_at<kPlain>(messages, e, lanes, c) == lanes.load(winners[e] + c);
          Vec part = hn::IfThenElseZero(won, lanes.load(shares[e] + c));
          if constexpr (!kPlain) {
            if (messages.weights) part *= splat(messages.weights[e]);
            if (d_edges) lanes.store(part, d_edges[e] + c);
          }
          sums[i] += part;
        }
      }
      if (!d_rows) continue;
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) lanes.store(sums[i], d_rows.row(row) + column + i * kLanes);
    }
  });
}

void select_backward(Runs runs, MessageSources messages, Sources winners, Sources shares, View d_rows,
                     float* const* d_edges) {
  if (messages.second || messages.weights || d_edges) {
    select_backward_with<false>(runs, messages, winners, shares, d_rows, d_edges);
  } else {
    select_backward_with<true>(runs, messages, winners, shares, d_rows, d_edges);
  }
}

EdgeKernels edge_kernels() { return {head_dots, weighted_sums, scaled_copies, select, select_backward}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(edge_kernels);
EdgeKernels best_edge_kernels() { return HWY_DYNAMIC_DISPATCH(edge_kernels)(); }

}  // namespace napgnn::cpu
#endif
