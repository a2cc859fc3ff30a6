#pragma once

#include <array>
#include <optional>

#include "cpu/adjacency.hpp"
#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {

template <class T>
using PerEdge = std::array<T, kChunkEdges>;

/// Turns a chunk's edges into the flat arrays that the vector kernels read, so that they need not know how a
/// matrix is indexed. A function that takes `storage` returns a pointer into it, or null for an absent
/// matrix.
class ChunkEdges {
 public:
  ChunkEdges(const Csr& csr, const Chunk& chunk);

  int64_t size() const { return chunk_.num_slots; }
  Runs runs() const { return {offsets_.data(), chunk_.num_rows}; }
  int64_t edge(int64_t index) const { return csr_.edge(chunk_.first_slot + index); }
  int64_t neighbor(int64_t index) const { return csr_.neighbors[chunk_.first_slot + index]; }

  /// For each edge, the row of `matrix` that belongs to its own row, to its neighbor, or to the edge itself.
  Sources own_rows(ConstView matrix, PerEdge<const float*>& storage) const;
  Sources neighbor_rows(ConstView matrix, PerEdge<const float*>& storage) const;
  template <class Matrix, class T>
  T* const* edge_rows(const Matrix& matrix, PerEdge<T*>& storage) const {
    if (!matrix) return nullptr;
    for (int64_t e = 0; e < size(); ++e) storage[e] = matrix.row(edge(e));
    return storage.data();
  }

  /// Copies the chunk's rows of a contiguous [edges, width] tensor to `local`, and returns it; or back.
  float* gather(const float* per_edge, int64_t width, float* local) const;
  void scatter(const float* local, int64_t width, float* per_edge) const;

  /// out[row] = the sum over its edges of head_factors * (nodes[neighbor] + edges[edge]).
  void sum_messages(const EdgeKernels& kernels, ConstView nodes, const EdgeRows& edges,
                    const float* head_factors, int64_t heads, View out) const;

 private:
  const Csr& csr_;
  const Chunk& chunk_;
  std::array<int32_t, kChunkEdges + 1> offsets_;
};

/// Where chunks write their rows of a result: whole rows straight to it, and a hub's pieces to partial rows.
class RowResults {
 public:
  RowResults(CpuBackend& backend, const CpuAdjacency& adjacency, View out);

  View of(const Chunk& chunk) const {
    return chunk.is_piece() ? partials_.row_range(chunk.piece, 1)
                            : out_.row_range(chunk.first_row, chunk.num_rows);
  }
  View partials(const Hub& hub) const { return partials_.row_range(hub.first_piece, hub.num_pieces); }

  /// Sets each hub's row to the sum of its partial rows.
  void add_up_hubs() const;

 private:
  CpuBackend& backend_;
  const CpuAdjacency& adjacency_;
  View out_;
  std::optional<Buffer<float>> buffer_;
  View partials_;
};

/// Calls body(chunk, its ChunkEdges) in parallel, for the first `count` chunks or for all.
template <class Body>
void for_each_chunk(const Threads& threads, const CpuAdjacency& adjacency, const Body& body,
                    int64_t count = -1) {
  threads.for_each(count < 0 ? std::ssize(adjacency.chunks) : count, [&](int64_t index) {
    const Chunk& chunk = adjacency.chunks[index];
    body(chunk, ChunkEdges(adjacency.csr, chunk));
  });
}

}  // namespace napgnn::cpu
