#include "cpu/chunk_edges.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace napgnn::cpu {
namespace {

/// Calls copy(e, width) for each edge. The usual widths are constants there, so that a copy is one move
/// rather than a call, and many cache misses are in flight at once.
template <class Copy>
void copy_rows(int64_t count, int64_t width, Copy copy) {
  const auto all = [&](auto floats) {
    for (int64_t e = 0; e < count; ++e) copy(e, floats);
  };
  if (width == 1) return all(std::integral_constant<int64_t, 1>());
  if (width == 2) return all(std::integral_constant<int64_t, 2>());
  if (width == 4) return all(std::integral_constant<int64_t, 4>());
  if (width == 8) return all(std::integral_constant<int64_t, 8>());
  all(width);
}

}  // namespace

ChunkEdges::ChunkEdges(const Csr& csr, const Chunk& chunk) : csr_(csr), chunk_(chunk) {
  offsets_[0] = 0;
  for (int64_t row = 1; row < chunk.num_rows; ++row) {
    offsets_[row] = static_cast<int32_t>(csr.offsets[chunk.first_row + row] - chunk.first_slot);
  }
  offsets_[chunk.num_rows] = static_cast<int32_t>(chunk.num_slots);
}

Sources ChunkEdges::own_rows(ConstView matrix, PerEdge<const float*>& storage) const {
  if (!matrix) return nullptr;
  for (int64_t row = 0; row < chunk_.num_rows; ++row) {
    std::fill(storage.begin() + offsets_[row], storage.begin() + offsets_[row + 1],
              matrix.row(chunk_.first_row + row));
  }
  return storage.data();
}

Sources ChunkEdges::neighbor_rows(ConstView matrix, PerEdge<const float*>& storage) const {
  if (!matrix) return nullptr;
  const int32_t* const neighbors = csr_.neighbors + chunk_.first_slot;
#pragma GCC unroll 4
  for (int64_t e = 0, count = size(); e < count; ++e) storage[e] = matrix.row(neighbors[e]);
  return storage.data();
}

float* ChunkEdges::gather(const float* per_edge, int64_t width, float* local) const {
  if (per_edge == nullptr) return nullptr;
  if (csr_.edges == nullptr) {
    std::copy_n(per_edge + chunk_.first_slot * width, size() * width, local);
  } else {
    constexpr int64_t kEdgesAhead = 48;
    copy_rows(size(), width,
              [=, edges = csr_.edges + chunk_.first_slot, last = size() - 1](int64_t e, auto floats) {
                __builtin_prefetch(per_edge + edges[std::min(e + kEdgesAhead, last)] * floats);
                std::memcpy(local + e * floats, per_edge + edges[e] * floats, floats * sizeof(float));
              });
  }
  return local;
}

void ChunkEdges::scatter(const float* local, int64_t width, float* per_edge) const {
  if (per_edge == nullptr) return;
  if (csr_.edges == nullptr) {
    std::copy_n(local, size() * width, per_edge + chunk_.first_slot * width);
  } else {
    copy_rows(size(), width, [=, edges = csr_.edges + chunk_.first_slot](int64_t e, auto floats) {
      std::memcpy(per_edge + edges[e] * floats, local + e * floats, floats * sizeof(float));
    });
  }
}

void ChunkEdges::sum_messages(const EdgeKernels& kernels, ConstView nodes, const EdgeRows& edges,
                              const float* head_factors, int64_t heads, View out) const {
  if (!out) return;
  PerEdge<const float*> sources;
  if (nodes) kernels.weighted_sums(runs(), neighbor_rows(nodes, sources), head_factors, heads, false, out);
  if (edges) kernels.weighted_sums(runs(), edge_rows(edges, sources), head_factors, heads, bool(nodes), out);
}

RowResults::RowResults(CpuBackend& backend, const CpuAdjacency& adjacency, View out)
    : backend_(backend), adjacency_(adjacency), out_(out), partials_{.cols = out.cols} {
  if (!out || adjacency.hubs.empty()) return;
  partials_ = buffer_.emplace(backend, adjacency.num_pieces * out.cols).view(adjacency.num_pieces, out.cols);
}

void RowResults::add_up_hubs() const {
  if (!partials_) return;
  backend_.threads.for_each(std::ssize(adjacency_.hubs), [&](int64_t index) {
    const Hub& hub = adjacency_.hubs[index];
    backend_.flat_kernels.column_sums(partials(hub), out_.row(hub.row));
  });
}

}  // namespace napgnn::cpu
