#pragma once

// The threads that share one task: part of a warp, a warp, or a block. Its size is known only at run time, so
// that one kernel serves every degree and width. The threads form a grid. Adjacent threads take adjacent
// packs of columns, so that their loads coalesce. Each row of the grid takes its own slots, which are edges
// or matrix rows.
//
// No result depends on timing: every sum is a tree that the team's shape fixes.

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "backend/reducers.hpp"
#include "cuda/launch.cuh"
#include "cuda/pack.cuh"

namespace napgnn::gpu {

inline constexpr int kSmallestTeam = 4;  ///< For Team::reduce.

/// Edges, or rows of a matrix.
struct Slots {
  int64_t begin, end;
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

  /// This team's number, among those of the blocks up to its own.
  NAPGNN_DEVICE int64_t index(int64_t block = blockIdx.x) const {
    return thread_in(block) >> exponent(lanes);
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

  // For a team within a warp: the value of its first thread, and of the one whose rank differs in that bit.
  NAPGNN_DEVICE int from_first(int value) const { return __shfl_sync(mask(lanes), value, 0, lanes); }
  NAPGNN_DEVICE float from_across(float value, int bit) const {
    return __shfl_xor_sync(mask(lanes), value, bit);
  }

  /// Calls use(slot, fetch(slot)) for this thread's share of the slots, in order. Not collective.
  template <class Fetch, class Use>
  NAPGNN_DEVICE void visit(const Slots& slots, const Fetch& fetch, const Use& use) const {
    int64_t slot = slots.begin + slot_lane;
#pragma unroll 1
    for (; slot + (kLoadsInFlight - 1) * slot_lanes < slots.end; slot += kLoadsInFlight * slot_lanes) {
      decltype(fetch(slot)) fetched[kLoadsInFlight];
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) fetched[i] = fetch(slot + i * slot_lanes);
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) use(slot + i * slot_lanes, fetched[i]);
    }
#pragma unroll 1
    for (; slot < slots.end; slot += slot_lanes) use(slot, fetch(slot));
  }

  /// Reduces term(slot) over the slots, and gives slot lane 0 the result. A thread whose columns are not
  /// `inside` the matrix only takes part.
  template <class Policy, int kSize, class Term>
  NAPGNN_DEVICE Reductions<kSize> reduce_slots(const Slots& slots, bool inside, const Term& term) const {
    Reductions<kSize> totals;
#pragma unroll
    for (int i = 0; i < kSize; ++i) totals.set(i, Policy::start());
    if (inside) {
      visit(slots, term, [&](int64_t, const Pack<kSize>& pack) {
#pragma unroll
        for (int i = 0; i < kSize; ++i) totals.set(i, Policy::merge(totals[i], Policy::lift(pack.at[i])));
      });
    }
    merge_slot_lanes<Policy>(totals);
    return totals;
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
