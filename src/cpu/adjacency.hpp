#pragma once

#include <vector>

#include "backend/backend.hpp"

namespace napgnn::cpu {

/// A chunk's per-edge scratch fits L1 at this size, and the graphs worth threading have dozens of chunks.
inline constexpr int64_t kChunkEdges = 1024;

/// One task: either some whole rows, or a piece of a hub, which is a row with more edges than a chunk holds.
struct Chunk {
  int64_t first_row, num_rows;
  int64_t first_slot, num_slots;
  int64_t piece = -1;  ///< Its number among the pieces of all hubs.

  bool is_piece() const { return piece >= 0; }
};

struct Hub {
  int64_t row;
  int64_t first_piece, num_pieces;
};

/// A Csr cut into chunks of about equal work.
struct CpuAdjacency final : Adjacency {
  HostCsr host;

  std::vector<Chunk> chunks;  ///< The pieces come first, each at its own number.
  std::vector<Hub> hubs;
  int64_t num_pieces = 0;

  const HostCsr& on_host() const override { return host; }

  static const CpuAdjacency& of(const Adjacency& adjacency) {
    return static_cast<const CpuAdjacency&>(adjacency);
  }
};

}  // namespace napgnn::cpu
