// Builds and transposes a Csr on the device. Every device-wide algorithm of CUB and Thrust belongs in this
// file, because their headers are slow to compile. Those used here neither allocate nor wait.

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>

#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "cuda/adjacency.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/launch.cuh"

namespace napgnn::gpu {
namespace {

// A hub is a row that would keep its warp busy long after the typical row is done. Below the lower bound most
// of a block would idle, and above the upper bound a block is well used whatever the other rows are.
constexpr int64_t kHubFactor = 4;
constexpr int64_t kLeastHubDegree = 128;
constexpr int64_t kGreatestHubDegree = 1024;

auto without_waiting(const CudaBackend& backend) { return thrust::cuda::par_nosync.on(backend.stream.get()); }

/// Sorts keys below `limit`, keeping equal ones in order. `order` gets the place that each came from.
void sort_keys(CudaBackend& backend, const int32_t* keys, int64_t count, int64_t limit, int32_t* sorted,
               int64_t* order) {
  if (count == 0) return;
  const Buffer<int64_t> places(backend, count);
  thrust::sequence(without_waiting(backend), places.data(), places.data() + count);
  const auto bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(limit)));
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    backend.stream.check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted, places.data(), order,
                                                         count, 0, bits, backend.stream.get()),
                         "cub::DeviceRadixSort");
  };
  sort(nullptr);  // Only sets `bytes`.
  sort(Buffer<char>(backend, static_cast<int64_t>(bytes)).data());
}

void list_hubs(CudaBackend& backend, CudaAdjacency& built) {
  const Csr csr = built.csr;
  const int64_t mean_degree = csr.num_edges / std::max<int64_t>(1, csr.num_rows);
  const int64_t hub_degree = std::clamp(kHubFactor * mean_degree, kLeastHubDegree, kGreatestHubDegree);
  built.hub_degree = hub_degree;
  built.most_hubs = std::min(csr.num_rows, csr.num_edges / (hub_degree + 1));
  if (built.most_hubs == 0) return;
  int32_t* const hubs = built.hubs.emplace(backend, 1 + built.most_hubs).data();
  backend.stream.check(cudaMemsetAsync(hubs, 0, sizeof(int32_t), backend.stream.get()), "cudaMemsetAsync");
  // The list's order varies from run to run. It decides only which block takes which hub.
  for_each(backend.stream, "list_hubs", csr.num_rows, [=] __device__(int64_t row) {
    if (csr.degree(row) > hub_degree) hubs[1 + atomicAdd(hubs, 1)] = static_cast<int32_t>(row);
  });
}

/// Completes an adjacency that has its neighbors and edges, given each slot's row.
void index_rows(CudaBackend& backend, const int32_t* rows, int64_t num_rows, int64_t num_edges,
                CudaAdjacency& built) {
  int64_t* const offsets = built.offsets.emplace(backend, num_rows + 1).data();
  const thrust::counting_iterator<int64_t> row_numbers(0);
  thrust::lower_bound(without_waiting(backend), rows, rows + num_edges, row_numbers,
                      row_numbers + (num_rows + 1), offsets);
  built.csr = {num_rows, num_edges, offsets, built.neighbors ? built.neighbors->data() : nullptr,
               built.edges ? built.edges->data() : nullptr};
  list_hubs(backend, built);
}

}  // namespace

std::unique_ptr<Adjacency> CudaBackend::build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                                        std::span<const int32_t> host_neighbors) {
  const int64_t count = std::ssize(host_rows);
  auto built = std::make_unique<CudaAdjacency>();
  const Buffer<int32_t> rows(*this, count);
  int32_t* const neighbors = host_neighbors.empty() ? nullptr : built->neighbors.emplace(*this, count).data();
  if (std::is_sorted(host_rows.begin(), host_rows.end())) {
    upload(host_rows.data(), host_rows.size_bytes(), rows.data());
    upload(host_neighbors.data(), host_neighbors.size_bytes(), neighbors);
  } else {
    int64_t* const edges = built->edges.emplace(*this, count).data();
    const Buffer<int32_t> unsorted(*this, count);
    upload(host_rows.data(), host_rows.size_bytes(), unsorted.data());
    sort_keys(*this, unsorted.data(), count, num_rows, rows.data(), edges);
    upload(host_neighbors.data(), host_neighbors.size_bytes(), unsorted.data());
    if (neighbors) thrust::gather(without_waiting(*this), edges, edges + count, unsorted.data(), neighbors);
  }
  index_rows(*this, rows.data(), num_rows, count, *built);
  return built;
}

std::unique_ptr<Adjacency> CudaBackend::transpose(const Adjacency& adjacency, int64_t num_neighbors) {
  const Csr csr = adjacency.csr;
  const int64_t count = csr.num_edges;
  auto built = std::make_unique<CudaAdjacency>();
  const Buffer<int32_t> rows(*this, count);
  int32_t* const neighbors = built->neighbors.emplace(*this, count).data();
  int64_t* const slots = built->edges.emplace(*this, count).data();
  sort_keys(*this, csr.neighbors, count, num_neighbors, rows.data(), slots);
  // A slot's row is the number of rows that end at or before it.
  thrust::upper_bound(without_waiting(*this), csr.offsets + 1, csr.offsets + 1 + csr.num_rows, slots,
                      slots + count, neighbors);
  if (csr.edges)
    for_each(stream, "slots_to_edges", count, [=] __device__(int64_t i) { slots[i] = csr.edges[slots[i]]; });
  index_rows(*this, rows.data(), num_neighbors, count, *built);
  return built;
}

}  // namespace napgnn::gpu
