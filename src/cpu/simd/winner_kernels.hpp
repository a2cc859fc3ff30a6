#pragma once

// Max and min of the senders' own rows, remembering who won. The backward pass then takes a step for each
// element of the result, not for each edge, but for the elements that are tied.

#include "cpu/simd/kernels.hpp"

namespace napgnn::cpu {

/// Beside a sender's number, as the bits of a float.
inline constexpr int32_t kNoWinner = -1;
inline constexpr int32_t kTied = -2;

struct WinnerKernels {
  /// SelectingReducer over each run of `senders`. `winners` may be absent.
  void (*select)(bool largest, Runs runs, const int32_t* senders, ConstView nodes, View out, View winners);

  /// Adds to `d_nodes`. All have the same columns, at most kMostLanes.
  void (*scatter)(const Csr& incoming, ConstView nodes, ConstView out, ConstView winners, ConstView d_out,
                  View d_nodes);
};

WinnerKernels best_winner_kernels();

}  // namespace napgnn::cpu
