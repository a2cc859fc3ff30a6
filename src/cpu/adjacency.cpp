#include "cpu/adjacency.hpp"

#include <algorithm>

#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {
namespace {

/// A row costs about as much as this many edges: its statistics, and the store of its result.
constexpr int64_t kRowCost = 4;

std::unique_ptr<Adjacency> in_chunks(HostCsr host) {
  auto built = std::make_unique<CpuAdjacency>();
  CpuAdjacency& adjacency = *built;
  adjacency.host = std::move(host);
  const Csr& csr = adjacency.csr = adjacency.host.view();
  const int64_t num_rows = csr.num_rows;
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
  return built;
}

}  // namespace

std::unique_ptr<Adjacency> CpuBackend::build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                                       std::span<const int32_t> host_neighbors) {
  return in_chunks(HostCsr::grouped(num_rows, host_rows, host_neighbors));
}

std::unique_ptr<Adjacency> CpuBackend::transpose(const Adjacency& adjacency, int64_t num_neighbors) {
  return in_chunks(adjacency.on_host().transposed(num_neighbors));
}

}  // namespace napgnn::cpu
