#pragma once

// A block multiplies one tile of a ProductJob, through slices of both factors in shared memory. Each thread
// has four rows and four columns, and adds its terms in the order of the depth.

#include "cuda/jobs.hpp"
#include "cuda/launch.cuh"
#include "cuda/pack.cuh"

namespace napgnn::gpu {

inline constexpr int kSliceDepth = 16;

struct FactorSlices {
  /// The padding spreads a column over the banks, and keeps packs aligned.
  alignas(16) float left[kSliceDepth][ProductJob::kTile + kWidestPack];
  alignas(16) float right[kSliceDepth][ProductJob::kTile + kWidestPack];
};

/// A thread's share of each slice of one factor's tile. Neighboring threads read neighboring floats.
struct FactorReader {
  static constexpr int kLoads = ProductJob::kTile * kSliceDepth / kBlockThreads;

  ConstView matrix;
  bool rows_are_depth;
  int64_t first;  ///< The tile's first row of the result, or its first column.

  NAPGNN_DEVICE int across(int load) const {
    const int element = load * kBlockThreads + static_cast<int>(threadIdx.x);
    return rows_are_depth ? element % ProductJob::kTile : element / kSliceDepth;
  }
  NAPGNN_DEVICE int down(int load) const {
    const int element = load * kBlockThreads + static_cast<int>(threadIdx.x);
    return rows_are_depth ? element / ProductJob::kTile : element % kSliceDepth;
  }

  /// 0 outside the matrix, and from the depth `end` on.
  NAPGNN_DEVICE Pack<kLoads> fetch(int64_t start, int64_t end) const {
    return make_pack<kLoads>([&](int i) {
      const int64_t place = first + across(i);
      const int64_t depth = start + down(i);
      if (depth >= end || place >= (rows_are_depth ? matrix.cols : matrix.rows)) return 0.F;
      return rows_are_depth ? matrix.row(depth)[place] : matrix.row(place)[depth];
    });
  }
};

NAPGNN_DEVICE void run_job(const ProductJob& job, int block) {
  constexpr int kTile = ProductJob::kTile;
  const auto tiles = static_cast<int>(job.tiles());
  const auto tiles_across = static_cast<int>(divide_up(job.out.cols, kTile));
  const int run = block / tiles;
  const FactorReader left = {job.a, job.transpose_a, int64_t{block % tiles / tiles_across} * kTile};
  const FactorReader right = {job.b, !job.transpose_b, int64_t{block % tiles_across} * kTile};
  const int own_row = static_cast<int>(threadIdx.x) / (kTile / 4) * 4;
  const int own_column = static_cast<int>(threadIdx.x) % (kTile / 4) * 4;
  const bool inside = left.first + own_row < job.rows() && right.first + own_column < job.out.cols;

  const int64_t begin = int64_t{run} * job.run_depth;
  const int64_t end = min(job.depth(), begin + job.run_depth);
  FactorSlices& slices = shared<FactorSlices>();
  Pack<4> sums[4] = {};
  auto next_left = left.fetch(begin, end);
  auto next_right = right.fetch(begin, end);
#pragma unroll 1
  for (int64_t start = begin; start < end; start += kSliceDepth) {
    if (start > begin) __syncthreads();  // All have read the last slices.
#pragma unroll
    for (int i = 0; i < FactorReader::kLoads; ++i) {
      slices.left[left.down(i)][left.across(i)] = next_left.at[i];
      slices.right[right.down(i)][right.across(i)] = next_right.at[i];
    }
    __syncthreads();
    if (start + kSliceDepth < end) {
      next_left = left.fetch(start + kSliceDepth, end);
      next_right = right.fetch(start + kSliceDepth, end);
    }
    if (!inside) continue;
#pragma unroll 8
    for (int depth = 0; depth < kSliceDepth; ++depth) {
      const Pack<4> of_rows = load<4>(&slices.left[depth][own_row]);
      const Pack<4> of_columns = load<4>(&slices.right[depth][own_column]);
#pragma unroll
      for (int r = 0; r < 4; ++r) add_scaled(sums[r], of_rows.at[r], of_columns);
    }
  }

#pragma unroll
  for (int r = 0; r < 4; ++r) {
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      const int64_t row = left.first + own_row + r;
      const int64_t column = right.first + own_column + c;
      if (row >= job.rows() || column >= job.out.cols) continue;
      const float sum = job.addend ? sums[r].at[c] + job.addend.row(row)[column] : sums[r].at[c];
      const int64_t place = (run * job.rows() + row) * job.out.stride + column;
      const bool shut = (job.rectify && sum < 0) || (job.gate != nullptr && !(job.gate[place] > 0));
      job.out.data[place] = shut ? 0.F : sum;
    }
  }
}

}  // namespace napgnn::gpu
