#pragma once

#include "cuda/team.cuh"

namespace napgnn::gpu {

/// A team takes a row of a matrix, and reads it again from the cache for each pass.
struct RowPlan {
  int64_t rows;
  int width, lanes;

  RowPlan(ConstView x, int pack_size)
      : rows(x.rows),
        width(narrow(x.cols, "columns")),
        lanes(std::max(kSmallestTeam, lanes_for(divide_up(x.cols, pack_size)))) {}

  int64_t blocks() const { return divide_up(rows * lanes, kBlockThreads); }

  NAPGNN_DEVICE Team team() const { return Team({lanes, lanes}); }

  /// Calls body(column) for each of this thread's packs.
  template <int kSize, class Body>
  NAPGNN_DEVICE void for_own_columns(const Body& body) const {
#pragma unroll 1
    for (int column = team().rank * kSize; column < width; column += lanes * kSize) body(column);
  }
};

}  // namespace napgnn::gpu
