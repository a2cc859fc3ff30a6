// The reductions of messages that are not sums. Highway includes this once for each target.
#if defined(NAPGNN_MESSAGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_MESSAGES_INL
#undef NAPGNN_MESSAGES_INL
#else
#define NAPGNN_MESSAGES_INL
#endif

#include "backend/reducers.hpp"
#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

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
        fetch_ahead(messages.first + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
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

inline void select(bool largest, Runs runs, MessageSources messages, View out, View ties) {
  if (!largest) return select_with<false, false>(runs, messages, out, ties);
  if (messages.second || messages.weights) return select_with<true, false>(runs, messages, out, ties);
  select_with<true, true>(runs, messages, out, ties);
}

/// Of max and min with `kSelects`, and otherwise of the variance.
template <bool kSelects, bool kPlain>
HWY_NOINLINE void message_gradients_with(Runs runs, MessageSources messages, Sources results, Sources shares,
                                         View d_rows, float* const* d_edges) {
  for_each_panel<kPlain ? 8 : 2>(d_rows.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      Vec sums[kVectors];
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) sums[i] = zero();
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
        fetch_ahead(results + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
        fetch_ahead(shares + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
#pragma GCC unroll 8
        for (int i = 0; i < kVectors; ++i) {
          const int64_t c = column + i * kLanes;
          const Vec message = message_at<kPlain>(messages, e, lanes, c);
          const Vec result = lanes.load(results[e] + c);
          const Vec share = lanes.load(shares[e] + c);
          Vec part = kSelects ? hn::IfThenElseZero(message == result, share) : (message - result) * share;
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

template <bool kSelects>
void message_gradients(Runs runs, MessageSources messages, Sources results, Sources shares, View d_rows,
                       float* const* d_edges) {
  if (messages.second || messages.weights || d_edges) {
    message_gradients_with<kSelects, false>(runs, messages, results, shares, d_rows, d_edges);
  } else {
    message_gradients_with<kSelects, true>(runs, messages, results, shares, d_rows, d_edges);
  }
}

template <bool kPlain>
HWY_NOINLINE void squared_gaps_with(Runs runs, MessageSources messages, ConstView means, View out) {
  for_each_panel<4>(out.cols, [=](auto vectors, auto lanes, int64_t column) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      Vec centers[kVectors];
      Vec sums[kVectors];
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        centers[i] = lanes.load(means.row(row) + column + i * kLanes);
        sums[i] = zero();
      }
      for (int64_t e = runs.offsets[row]; e < runs.offsets[row + 1]; ++e) {
        fetch_ahead(messages.first + e, runs.num_edges() - 1 - e, column, kVectors * kLanes);
#pragma GCC unroll 4
        for (int i = 0; i < kVectors; ++i) {
          const Vec gap = message_at<kPlain>(messages, e, lanes, column + i * kLanes) - centers[i];
          sums[i] = hn::MulAdd(gap, gap, sums[i]);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) lanes.store(sums[i], out.row(row) + column + i * kLanes);
    }
  });
}

inline void squared_gaps(Runs runs, MessageSources messages, ConstView means, View out) {
  if (messages.second || messages.weights) return squared_gaps_with<false>(runs, messages, means, out);
  squared_gaps_with<true>(runs, messages, means, out);
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
