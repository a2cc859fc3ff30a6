#pragma once

// The threads that share one task: part of a warp, a warp, or a block. Its size is known only at run time, so
// that one kernel serves every degree and width. The threads form a grid. Adjacent threads take adjacent
// packs of columns, so that their loads coalesce. Each row of the grid takes its own slots, which are edges
// or matrix rows.
//
// No result depends on timing: every sum is a tree that the team's shape fixes.

#include <algorithm>
#include <bit>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "backend/reducers.hpp"
#include "cuda/launch.cuh"
#include "cuda/pack.cuh"

namespace napgnn::gpu {

inline constexpr int kSmallestTeam = 4;
/// How many slots a thread loads before it uses the first, so that their latencies overlap.
inline constexpr int kLoadsInFlight = 4;

struct TeamShape {
  int lanes;         ///< A power of two from kSmallestTeam to a warp, or kBlockThreads.
  int column_lanes;  ///< A power of two, at most `lanes` and at most a warp.
};

/// The least power of two that covers `count`, but at most a warp.
inline int lanes_for(int64_t count) {
  return static_cast<int>(std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(count, kWarpThreads))));
}

/// A task: the slots [begin, end) and the columns [first_column, end_column).
struct Segment {
  int64_t row;
  int part;  ///< Which run of the row's columns: a head, in attention.
  int64_t begin, end;
  int first_column, end_column;
};

/// A Reduction for each float of a pack.
template <int kSize>
struct Reductions {
  Pack<kSize> values, ties;

  NAPGNN_DEVICE Reduction operator[](int i) const { return {values.at[i], ties.at[i]}; }
  NAPGNN_DEVICE void set(int i, Reduction reduction) {
    values.at[i] = reduction.value;
    ties.at[i] = reduction.ties;
  }
};

/// Every thread of a team must make the same calls, except where a method says otherwise.
struct Team {
  int lanes, column_lanes, slot_lanes;
  int rank, column_lane, slot_lane;

  NAPGNN_DEVICE explicit Team(TeamShape shape)
      : lanes(shape.lanes),
        column_lanes(shape.column_lanes),
        slot_lanes(lanes >> exponent(column_lanes)),
        rank(static_cast<int>(threadIdx.x) & (lanes - 1)),
        column_lane(rank & (column_lanes - 1)),
        slot_lane(rank >> exponent(column_lanes)) {}

  NAPGNN_DEVICE bool is_block() const { return lanes == kBlockThreads; }

  /// This team's number in the grid, not counting the first `skipped_blocks`.
  NAPGNN_DEVICE int64_t index(int skipped_blocks = 0) const {
    return (thread_in_grid() - int64_t{skipped_blocks} * kBlockThreads) >> exponent(lanes);
  }

  /// Afterwards each thread sees what the others wrote.
  NAPGNN_DEVICE void sync() const {
    if (is_block()) {
      __syncthreads();
    } else {
      __syncwarp(mask(lanes));
    }
  }

  /// Merges the values of all the threads, and gives each the result. Includes a sync().
  template <class Merge>
  NAPGNN_DEVICE float reduce(float value, const Merge& merge) const {
    switch (lanes) {
      case 4:
        return reduce_in_warp<4>(value, merge);
      case 8:
        return reduce_in_warp<8>(value, merge);
      case 16:
        return reduce_in_warp<16>(value, merge);
      case kWarpThreads:
        return reduce_in_warp<kWarpThreads>(value, merge);
      default:
        return reduce_in_block(value, merge);
    }
  }

  NAPGNN_DEVICE float sum(float value) const {
    return reduce(value, [](float a, float b) { return a + b; });
  }

  /// The sum over the threads that share a slot. Only those need call it together.
  NAPGNN_DEVICE float sum_over_columns(float value) const {
    for (int distance = column_lanes / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(mask(column_lanes), value, distance);
    return value;
  }

  /// Calls use(slot, fetch(slot)) for this thread's slots of the segment, in order. Not collective.
  template <class Fetch, class Use>
  NAPGNN_DEVICE void visit(const Segment& segment, const Fetch& fetch, const Use& use) const {
    int64_t slot = segment.begin + slot_lane;
#pragma unroll 1
    for (; slot + (kLoadsInFlight - 1) * slot_lanes < segment.end; slot += kLoadsInFlight * slot_lanes) {
      decltype(fetch(slot)) fetched[kLoadsInFlight];
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) fetched[i] = fetch(slot + i * slot_lanes);
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) use(slot + i * slot_lanes, fetched[i]);
    }
#pragma unroll 1
    for (; slot < segment.end; slot += slot_lanes) use(slot, fetch(slot));
  }

  /// For each pack of the segment's columns, reduces term(slot, column) over its slots, and has one
  /// thread call finish(column, the Reductions).
  template <class Policy, int kSize, class Term, class Finish>
  NAPGNN_DEVICE void reduce_columns(const Segment& segment, const Term& term, const Finish& finish) const {
    for (int first = segment.first_column; first < segment.end_column; first += column_lanes * kSize) {
      const int column = first + column_lane * kSize;
      Reductions<kSize> totals;
#pragma unroll
      for (int i = 0; i < kSize; ++i) totals.set(i, Policy::start());
      if (column < segment.end_column) {
        visit(
            segment, [&](int64_t slot) { return term(slot, column); },
            [&](int64_t, const Pack<kSize>& pack) {
#pragma unroll
              for (int i = 0; i < kSize; ++i)
                totals.set(i, Policy::merge(totals[i], Policy::lift(pack.at[i])));
            });
      }
      merge_slot_lanes<Policy>(totals);
      if (slot_lane == 0 && column < segment.end_column) finish(column, totals);
    }
  }

  /// out[column] = the sum of term(slot, column) over the segment's slots.
  template <int kSize, class Term>
  NAPGNN_DEVICE void sum_columns(const Segment& segment, float* out, const Term& term) const {
    reduce_columns<SumReducer, kSize>(
        segment, term, [&](int column, const Reductions<kSize>& sums) { store(sums.values, out + column); });
  }

  /// out(slot)[column] = term(slot, column) over the whole segment. Not collective.
  template <int kSize, class Out, class Term>
  NAPGNN_DEVICE void map_columns(const Segment& segment, const Out& out, const Term& term) const {
#pragma unroll 1
    for (int64_t slot = segment.begin + slot_lane; slot < segment.end; slot += slot_lanes) {
#pragma unroll 1
      for (int column = segment.first_column + column_lane * kSize; column < segment.end_column;
           column += column_lanes * kSize) {
        store(term(slot, column), out(slot) + column);
      }
    }
  }

 private:
  template <int kLanes>
  struct WarpStorage {
    typename cub::WarpReduce<float, kLanes>::TempStorage of_team[kBlockThreads / kLanes];
  };
  struct BlockStorage {
    cub::BlockReduce<float, kBlockThreads>::TempStorage reduction;
    float result;
  };
  template <int kSize, bool kTies>
  struct WarpTotals {
    float values[kSize][kBlockThreads];
    float ties[kSize][kTies ? kBlockThreads : 1];
  };

  NAPGNN_DEVICE static int exponent(int power_of_two) { return __ffs(power_of_two) - 1; }

  /// The aligned run of `width` lanes of the warp that holds this thread.
  NAPGNN_DEVICE static unsigned mask(int width) {
    if (width >= kWarpThreads) return ~0U;
    return ((1U << width) - 1) << (threadIdx.x & (kWarpThreads - width));
  }

  template <int kLanes, class Merge>
  NAPGNN_DEVICE static float reduce_in_warp(float value, const Merge& merge) {
    auto& storage = shared<WarpStorage<kLanes>>().of_team[threadIdx.x / kLanes];
    const float in_first_lane = cub::WarpReduce<float, kLanes>(storage).Reduce(value, merge);
    __syncwarp(mask(kLanes));  // Frees the storage.
    return __shfl_sync(mask(kLanes), in_first_lane, 0, kLanes);
  }

  template <class Merge>
  NAPGNN_DEVICE static float reduce_in_block(float value, const Merge& merge) {
    BlockStorage& storage = shared<BlockStorage>();
    const float in_first_thread =
        cub::BlockReduce<float, kBlockThreads>(storage.reduction).Reduce(value, merge);
    if (threadIdx.x == 0) storage.result = in_first_thread;
    __syncthreads();
    const float result = storage.result;
    __syncthreads();  // Frees the storage.
    return result;
  }

  /// Leaves each column's total in slot lane 0. The lanes of a column are strided, which CUB cannot reduce.
  template <class Policy, int kSize>
  NAPGNN_DEVICE void merge_slot_lanes(Reductions<kSize>& totals) const {
    for (int distance = column_lanes; distance < lanes && distance < kWarpThreads; distance *= 2) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        Reduction other = {__shfl_xor_sync(mask(lanes), totals.values.at[i], distance), 0};
        if constexpr (Policy::kSelects)
          other.ties = __shfl_xor_sync(mask(lanes), totals.ties.at[i], distance);
        totals.set(i, Policy::merge(totals[i], other));
      }
    }
    if (!is_block()) return;
    auto& of_warps = shared<WarpTotals<kSize, Policy::kSelects>>();
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      of_warps.values[i][rank] = totals.values.at[i];
      if constexpr (Policy::kSelects) of_warps.ties[i][rank] = totals.ties.at[i];
    }
    __syncthreads();
#pragma unroll 1
    for (int peer = rank + kWarpThreads; slot_lane == 0 && peer < kBlockThreads; peer += kWarpThreads) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        Reduction other = {of_warps.values[i][peer], 0};
        if constexpr (Policy::kSelects) other.ties = of_warps.ties[i][peer];
        totals.set(i, Policy::merge(totals[i], other));
      }
    }
    __syncthreads();  // Frees the storage.
  }
};

}  // namespace napgnn::gpu
