#include "cpu/adjacency.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {
namespace {

/// A row costs about as much as this many edges: its statistics, and the store of its result.
constexpr int64_t kRowCost = 4;

std::vector<int64_t> count_offsets(int64_t num_rows, std::span<const int32_t> rows) {
  std::vector<int64_t> offsets(num_rows + 1, 0);
  for (const int32_t row : rows) ++offsets[row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

template <class T>
const T* data_or_null(const std::vector<T>& items) {
  return items.empty() ? nullptr : items.data();
}

void plan_chunks(CpuAdjacency& adjacency) {
  const int64_t num_rows = std::ssize(adjacency.offsets) - 1;
  adjacency.csr = {num_rows, adjacency.offsets.back(), adjacency.offsets.data(),
                   data_or_null(adjacency.neighbors), data_or_null(adjacency.edges)};
  const Csr& csr = adjacency.csr;
  // A small graph is cut finer, so that it too has work for more than one thread.
  const int64_t most_cost = std::clamp(divide_up(csr.num_edges + kRowCost * num_rows, 4) + 2 * kRowCost,
                                       kChunkEdges / 4, kChunkEdges);
  std::vector<Chunk> whole;
  for (int64_t row = 0; row < num_rows; ++row) {
    const int64_t degree = csr.degree(row);
    if (degree > kChunkEdges) {
      adjacency.hubs.push_back({row, adjacency.num_pieces, divide_up(degree, kChunkEdges)});
      for (int64_t done = 0; done < degree; done += kChunkEdges) {
        adjacency.chunks.push_back(
            {row, 1, csr.offsets[row] + done, std::min(kChunkEdges, degree - done), adjacency.num_pieces++});
      }
      continue;
    }
    const bool joins = !whole.empty() && whole.back().first_row + whole.back().num_rows == row &&
                       whole.back().num_slots + degree + kRowCost * whole.back().num_rows <= most_cost;
    if (!joins) whole.push_back({row, 0, csr.offsets[row], 0});
    whole.back().num_rows += 1;
    whole.back().num_slots += degree;
  }
  adjacency.chunks.insert(adjacency.chunks.end(), whole.begin(), whole.end());
}

}  // namespace

std::unique_ptr<Adjacency> CpuBackend::build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                                       std::span<const int32_t> host_neighbors) {
  auto built = std::make_unique<CpuAdjacency>();
  built->offsets = count_offsets(num_rows, host_rows);
  built->neighbors.assign(host_neighbors.begin(), host_neighbors.end());
  if (!std::is_sorted(host_rows.begin(), host_rows.end())) {
    built->edges.resize(host_rows.size());
    std::vector<int64_t> next = built->offsets;
    for (int64_t edge = 0; edge < std::ssize(host_rows); ++edge) {
      const int64_t slot = next[host_rows[edge]]++;
      built->edges[slot] = edge;
      if (!host_neighbors.empty()) built->neighbors[slot] = host_neighbors[edge];
    }
  }
  plan_chunks(*built);
  return built;
}

std::unique_ptr<Adjacency> CpuBackend::transpose(const Adjacency& adjacency, int64_t num_neighbors) {
  const Csr& csr = adjacency.csr;
  auto built = std::make_unique<CpuAdjacency>();
  built->offsets = count_offsets(num_neighbors, CpuAdjacency::of(adjacency).neighbors);
  built->neighbors.resize(csr.num_edges);
  built->edges.resize(csr.num_edges);
  std::vector<int64_t> next = built->offsets;
  for (int64_t row = 0; row < csr.num_rows; ++row) {
    for (int64_t slot = csr.offsets[row]; slot < csr.offsets[row + 1]; ++slot) {
      const int64_t new_slot = next[csr.neighbors[slot]]++;
      built->neighbors[new_slot] = static_cast<int32_t>(row);
      built->edges[new_slot] = csr.edge(slot);
    }
  }
  plan_chunks(*built);
  return built;
}

}  // namespace napgnn::cpu
