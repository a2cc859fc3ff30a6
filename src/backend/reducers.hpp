#pragma once

// How a receiver's messages become one number, for one column. merge() accepts any grouping, so a loop, a
// warp and a hub split into pieces share a policy.

#include <cmath>
#include <string_view>

#include "backend/arguments.hpp"

namespace napgnn {

struct Reduction {
  float value;
  float ties;  ///< For max and min: how many messages equal `value`. Sharing among them ignores edge order.
};

template <bool kMean>
struct AddingReducer {
  static constexpr bool kSelects = false;

  NAPGNN_HD static Reduction start() { return {0, 0}; }
  NAPGNN_HD static Reduction lift(float message) { return {message, 0}; }
  NAPGNN_HD static Reduction merge(Reduction a, Reduction b) { return {a.value + b.value, 0}; }
  /// What each message counts for, forward and backward.
  NAPGNN_HD static float share(int64_t degree) {
    return kMean && degree > 0 ? 1.F / static_cast<float>(degree) : 1.F;
  }
  NAPGNN_HD static float finish(Reduction total, int64_t degree) { return total.value * share(degree); }
};

template <bool kLargest>
struct SelectingReducer {
  static constexpr bool kSelects = true;

  NAPGNN_HD static Reduction start() { return {kLargest ? -INFINITY : INFINITY, 0}; }
  NAPGNN_HD static Reduction lift(float message) { return {message, 1}; }
  /// A NaN wins, from either side.
  NAPGNN_HD static Reduction merge(Reduction a, Reduction b) {
    if (a.value == b.value) return {a.value, a.ties + b.ties};
    const bool b_is_nan = b.value != b.value;  // NOLINT(misc-redundant-expression)
    return b_is_nan || (kLargest ? b.value > a.value : b.value < a.value) ? b : a;
  }
  NAPGNN_HD static float finish(Reduction total, int64_t degree) { return degree == 0 ? 0.F : total.value; }
};

using SumReducer = AddingReducer<false>;
using MeanReducer = AddingReducer<true>;
using MaxReducer = SelectingReducer<true>;
using MinReducer = SelectingReducer<false>;

/// In the order of the enumerators.
inline constexpr std::string_view kReducerNames[] = {"sum", "mean", "max", "min"};

inline bool selects(Reducer reducer) { return reducer == Reducer::kMax || reducer == Reducer::kMin; }

/// Calls body(Policy{}).
template <class Body>
void with_policy(Reducer reducer, const Body& body) {
  switch (reducer) {
    case Reducer::kSum:
      return body(SumReducer{});
    case Reducer::kMean:
      return body(MeanReducer{});
    case Reducer::kMax:
      return body(MaxReducer{});
    case Reducer::kMin:
      return body(MinReducer{});
  }
}

}  // namespace napgnn
