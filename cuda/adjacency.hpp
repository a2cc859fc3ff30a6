#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "backend/backend.hpp"

namespace napgnn::gpu {

/// One team's share of a hub. A hub's pieces follow each other in the list.
struct Piece {
  int32_t row, index, count;
  int32_t arrivals;  ///< Of a hub's first piece: how many of them the running kernel has finished.
};

/// How a Csr's rows are cut into tasks. A hub is a row that would keep its team busy long after the others
/// are done. The host never learns how many there are, since it would have to wait for that.
struct RowTasks {
  int32_t piece_edges = 0;  ///< The fewest in a piece.
  int32_t most_pieces = 0;  ///< A bound on their number. If it is 0, the next two are null.
  int32_t* num_pieces = nullptr;
  Piece* pieces = nullptr;
  const int64_t* order = nullptr;  ///< If present, the rows from the longest, so that a block's are alike.

  NAPGNN_HD bool is_hub(int64_t degree) const { return degree >= 2 * int64_t{piece_edges}; }

  /// One team merges the pieces, so there are no more of them than each has edges.
  NAPGNN_HD int32_t count_pieces(int64_t degree) const {
    const int64_t most = degree / piece_edges;
    const auto root = static_cast<int64_t>(sqrtf(static_cast<float>(degree)));
    return static_cast<int32_t>(most < root ? most : root);
  }
};

struct CudaAdjacency final : Adjacency {
  RowTasks tasks;
  std::deque<Buffer<char>> memory;

  /// A small graph is sorted on the host, and has `host` from the start. A large one keeps `host_rows`.
  mutable std::optional<HostCsr> host;
  mutable std::once_flag sorts_on_host;
  std::vector<int32_t> host_rows;

  const HostCsr& on_host() const override;

  static const CudaAdjacency& of(const Adjacency& adjacency) {
    return static_cast<const CudaAdjacency&>(adjacency);
  }
};

}  // namespace napgnn::gpu
