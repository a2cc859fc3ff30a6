#pragma once

// How threads are dealt to work. It depends on the work's shape alone, and so does the order of each sum.

#include <algorithm>
#include <bit>
#include <limits>

#include "core/fail.hpp"
#include "core/view.hpp"

namespace napgnn::gpu {

inline constexpr int kWarpThreads = 32;
/// Every block has this many, which divides the threads of a multiprocessor on each GPU that is supported.
inline constexpr int kBlockThreads = 256;
/// The floats that a thread can move with one instruction.
inline constexpr int kWidestPack = 4;
/// How many slots a thread loads before it uses the first, so that their latencies overlap.
inline constexpr int kLoadsInFlight = 4;

NAPGNN_HD constexpr int64_t divide_up(int64_t count, int64_t step) { return (count + step - 1) / step; }

/// For a count that kernels hold in 32 bits, to save registers.
inline int narrow(int64_t count, const char* what) {
  constexpr int kMost = std::numeric_limits<int>::max() - 1024;  // Leaves room for a loop's last step.
  if (count > kMost) fail("CUDA", count, " ", what, "; expected at most ", kMost);
  return static_cast<int>(count);
}

inline bool packs_align(const float* data) {
  return reinterpret_cast<uintptr_t>(data) % (kWidestPack * sizeof(float)) == 0;
}
inline bool packs_align(ConstView view) {
  return !view || (packs_align(view.data) && view.stride % kWidestPack == 0);
}

/// Whether runs of `width` columns in each of the views or arrays, if present, are made of the widest packs.
template <class... Views>
bool packs_fit(int64_t width, const Views&... views) {
  return width % kWidestPack == 0 && (packs_align(views) && ...);
}

/// A stride at which every row starts with a whole pack.
inline int64_t aligned_stride(int64_t width) { return divide_up(width, kWidestPack) * kWidestPack; }

struct TeamShape {
  int lanes;         ///< A power of two up to a warp, or kBlockThreads.
  int column_lanes;  ///< A power of two, at most `lanes` and at most a warp.
};

/// The least power of two that covers `count`, but at most a warp.
inline int lanes_for(int64_t count) {
  return static_cast<int>(std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(count, kWarpThreads))));
}

/// For sums down the columns of a matrix. A team sums a tile of rows, and a second pass sums the tiles.
struct TilePlan {
  int64_t tile_rows;
  int tiles, part_width, parts;
  TeamShape shape;

  static TilePlan of(int64_t rows, int64_t width, int pack_size) {
    constexpr int kMostColumnLanes = 8;  // With the widest packs, one 128-byte line of each row.
    constexpr int64_t kMostTiles = 256;  // Few enough to be one tile themselves.
    const int column_lanes = std::min(kMostColumnLanes, lanes_for(divide_up(width, pack_size)));
    const int64_t tile_rows = std::max(kMostTiles, divide_up(rows, kMostTiles));
    const bool warp_suffices = rows * column_lanes <= int64_t{2} * kWarpThreads * kLoadsInFlight;
    const int part_width = column_lanes * pack_size;
    return {tile_rows,
            static_cast<int>(std::max<int64_t>(1, divide_up(rows, tile_rows))),
            part_width,
            static_cast<int>(divide_up(narrow(width, "columns"), part_width)),
            {warp_suffices ? kWarpThreads : kBlockThreads, column_lanes}};
  }

  int64_t blocks() const { return divide_up(int64_t{tiles} * parts * shape.lanes, kBlockThreads); }
};

}  // namespace napgnn::gpu
