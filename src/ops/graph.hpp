#pragma once

#include <memory>
#include <span>

#include "backend/backend.hpp"

namespace napgnn {

/// Immutable edges from senders to receivers, prepared on one back end. Copies share it, also between
/// threads. Per-edge tensors follow the order in which the edges were given; sorting them by receiver first
/// saves an indirection. Parallel edges each count, and no loops are added. An index out of range is refused.
class Graph {
 public:
  Graph(Backend& backend, int64_t num_nodes, std::span<const int32_t> src, std::span<const int32_t> dst)
      : Graph(backend, num_nodes, num_nodes, src, dst) {}

  /// Senders and receivers are different sets: table rows and their readers, or a sample and its frontier.
  Graph(Backend& backend, int64_t num_senders, int64_t num_receivers, std::span<const int32_t> src,
        std::span<const int32_t> dst);

  /// Edges with no senders: item e belongs to segment `segment_of[e]`. For per-edge messages and readouts.
  static Graph segments(Backend& backend, int64_t num_segments, std::span<const int32_t> segment_of);

  /// From `count` edges in the back end's own memory, which the caller has checked.
  static Graph adopted(Backend& backend, int64_t num_senders, int64_t num_receivers, int64_t count,
                       const int32_t* src, const int32_t* dst);

  int64_t num_senders() const;
  int64_t num_receivers() const { return incoming().csr.num_rows; }
  int64_t num_edges() const { return incoming().csr.num_edges; }
  /// False for segments().
  bool has_senders() const;
  Backend& backend() const;

  const Adjacency& incoming() const;
  /// The transpose. It is built on first use, so inference never pays for it.
  const Adjacency& outgoing() const;

 private:
  struct Shared;
  Graph() = default;
  std::shared_ptr<Shared> shared_;
};

}  // namespace napgnn
