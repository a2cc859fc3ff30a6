// Builds and transposes a Csr. Every device-wide algorithm of CUB and Thrust belongs in this file, because
// their headers are slow to compile. Those used here neither allocate nor wait.

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <utility>

#include "cuda/adjacency.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/launch.cuh"
#include "cuda/sorting.hpp"

namespace napgnn::gpu {
namespace {

/// Up to this many rows and edges together, the host sorts in less time than the device's sort takes to
/// launch.
constexpr int64_t kMostSortedOnHost = 1 << 14;

auto without_waiting(const CudaBackend& backend) { return thrust::cuda::par_nosync.on(backend.stream.get()); }

template <class T>
T* allocate(CudaBackend& backend, CudaAdjacency& built, int64_t count) {
  return reinterpret_cast<T*>(built.memory.emplace_back(backend, count * sizeof(T)).data());
}

/// A small graph ends when its longest task does, so it gets short pieces. A large one gets long pieces,
/// whose partial results take little memory.
RowTasks without_pieces(int64_t num_edges) {
  return {.piece_edges = static_cast<int32_t>(std::clamp<int64_t>(num_edges >> 13, 32, 512))};
}

void plan_tasks(CudaBackend& backend, CudaAdjacency& built) {
  const Csr csr = built.csr;
  RowTasks tasks = without_pieces(csr.num_edges);
  if (tasks.is_hub(csr.num_edges)) {
    tasks.most_pieces = narrow(csr.num_edges / tasks.piece_edges, "pieces");
    tasks.pieces = allocate<Piece>(backend, built, tasks.most_pieces);
    tasks.num_pieces = allocate<int32_t>(backend, built, 1);
    backend.stream.check(cudaMemsetAsync(tasks.num_pieces, 0, sizeof(int32_t), backend.stream.get()),
                         "cudaMemsetAsync");
    const Buffer<int32_t> buffer(backend, csr.num_rows);
    int32_t* const shortness = buffer.data();
    const int64_t longest = 2 * int64_t{tasks.piece_edges};
    // The list's order varies from run to run. It decides only which team takes which piece.
    for_each(backend.stream, "list_pieces", csr.num_rows, [=] __device__(int64_t row) {
      shortness[row] = static_cast<int32_t>(longest - min(longest, csr.degree(row)));
      if (!tasks.is_hub(csr.degree(row))) return;
      const int32_t count = tasks.count_pieces(csr.degree(row));
      Piece* const pieces = tasks.pieces + atomicAdd(tasks.num_pieces, count);
      for (int32_t i = 0; i < count; ++i) pieces[i] = {static_cast<int32_t>(row), i, count, 0};
    });
    if (csr.num_edges > kLoadsInFlight * csr.num_rows) {
      auto* const order = allocate<int64_t>(backend, built, csr.num_rows);
      sort_keys(backend, shortness, csr.num_rows, longest, Buffer<int32_t>(backend, csr.num_rows).data(),
                order);
      tasks.order = order;
    }
  }
  built.tasks = tasks;
}

/// Completes an adjacency that has its neighbors and edges, given each slot's row.
void index_rows(CudaBackend& backend, const int32_t* rows, CudaAdjacency& built) {
  Csr& csr = built.csr;
  auto* const offsets = allocate<int64_t>(backend, built, csr.num_rows + 1);
  const thrust::counting_iterator<int64_t> row_numbers(0);
  thrust::lower_bound(without_waiting(backend), rows, rows + csr.num_edges, row_numbers,
                      row_numbers + (csr.num_rows + 1), offsets);
  csr.offsets = offsets;
  plan_tasks(backend, built);
}

/// Everything goes in one copy.
std::unique_ptr<Adjacency> uploaded(CudaBackend& backend, HostCsr host) {
  auto built = std::make_unique<CudaAdjacency>();
  const Csr csr = host.view();
  RowTasks tasks = without_pieces(csr.num_edges);
  std::vector<Piece> pieces;
  for (int32_t row = 0; row < csr.num_rows; ++row) {
    const int32_t count = tasks.is_hub(csr.degree(row)) ? tasks.count_pieces(csr.degree(row)) : 0;
    for (int32_t i = 0; i < count; ++i) pieces.push_back({row, i, count, 0});
  }
  tasks.most_pieces = static_cast<int32_t>(pieces.size());

  std::vector<char> bytes((host.offsets.size() + host.edges.size()) * sizeof(int64_t) +
                          (host.neighbors.size() + 1) * sizeof(int32_t) + pieces.size() * sizeof(Piece));
  char* const memory = allocate<char>(backend, *built, std::ssize(bytes));
  size_t used = 0;
  const auto place = [&]<class T>(const std::vector<T>& items) -> T* {
    if (items.empty()) return nullptr;
    std::memcpy(&bytes[used], items.data(), items.size() * sizeof(T));
    return reinterpret_cast<T*>(memory + std::exchange(used, used + items.size() * sizeof(T)));
  };
  built->csr = {csr.num_rows, csr.num_edges};
  built->csr.offsets = place(host.offsets);
  built->csr.edges = place(host.edges);
  built->csr.neighbors = place(host.neighbors);
  tasks.num_pieces = place(std::vector{tasks.most_pieces});
  tasks.pieces = place(pieces);
  backend.upload(bytes.data(), bytes.size(), memory);
  built->tasks = tasks;
  built->host = std::move(host);
  return built;
}

/// From edges in device memory. `neighbors` may be null.
std::unique_ptr<CudaAdjacency> sorted_on_device(CudaBackend& backend, int64_t num_rows, int64_t count,
                                                const int32_t* rows, const int32_t* neighbors) {
  auto built = std::make_unique<CudaAdjacency>();
  const Buffer<int32_t> sorted(backend, count);
  auto* const edges = allocate<int64_t>(backend, *built, count);
  auto* const in_order = neighbors ? allocate<int32_t>(backend, *built, count) : nullptr;
  sort_keys(backend, rows, count, num_rows, sorted.data(), edges);
  if (neighbors) thrust::gather(without_waiting(backend), edges, edges + count, neighbors, in_order);
  built->csr = {num_rows, count, nullptr, in_order, edges};
  index_rows(backend, sorted.data(), *built);
  return built;
}

}  // namespace

template <class Key>
void sort_keys(CudaBackend& backend, const Key* keys, int64_t count, uint64_t limit, Key* sorted,
               int64_t* order) {
  if (count == 0) return;
  const Buffer<int64_t> places(backend, count);
  thrust::sequence(without_waiting(backend), places.data(), places.data() + count);
  const auto bits = static_cast<int>(std::bit_width(limit));
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    backend.stream.check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted, places.data(), order,
                                                         count, 0, bits, backend.stream.get()),
                         "cub::DeviceRadixSort");
  };
  sort(nullptr);  // Only sets `bytes`.
  sort(Buffer<char>(backend, static_cast<int64_t>(bytes)).data());
}

template void sort_keys(CudaBackend&, const int32_t*, int64_t, uint64_t, int32_t*, int64_t*);
template void sort_keys(CudaBackend&, const uint64_t*, int64_t, uint64_t, uint64_t*, int64_t*);

const HostCsr& CudaAdjacency::on_host() const {
  std::call_once(sorts_on_host, [&] {
    if (host) return;
    if (std::ssize(host_rows) != csr.num_edges) fail("Graph", "the host never had these edges");
    host = HostCsr::grouped(csr.num_rows, host_rows, {});
  });
  return *host;
}

std::unique_ptr<Adjacency> CudaBackend::build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                                        std::span<const int32_t> host_neighbors) {
  const int64_t count = std::ssize(host_rows);
  if (num_rows + count <= kMostSortedOnHost)
    return uploaded(*this, HostCsr::grouped(num_rows, host_rows, host_neighbors));
  const Buffer<int32_t> rows(*this, count);
  upload(host_rows.data(), host_rows.size_bytes(), rows.data());
  auto given = std::make_unique<CudaAdjacency>();
  auto* const neighbors = host_neighbors.empty() ? nullptr : allocate<int32_t>(*this, *given, count);
  upload(host_neighbors.data(), host_neighbors.size_bytes(), neighbors);
  if (std::is_sorted(host_rows.begin(), host_rows.end())) {
    given->csr = {num_rows, count, nullptr, neighbors};
    index_rows(*this, rows.data(), *given);
  } else {
    given = sorted_on_device(*this, num_rows, count, rows.data(), neighbors);
  }
  given->host_rows.assign(host_rows.begin(), host_rows.end());
  return given;
}

std::unique_ptr<Adjacency> CudaBackend::adopt_edges(int64_t num_rows, int64_t count, const int32_t* rows,
                                                    const int32_t* neighbors) {
  return sorted_on_device(*this, num_rows, count, rows, neighbors);
}

std::unique_ptr<Adjacency> CudaBackend::transpose(const Adjacency& adjacency, int64_t num_neighbors) {
  const Csr csr = adjacency.csr;
  const int64_t count = csr.num_edges;
  const CudaAdjacency& source = CudaAdjacency::of(adjacency);
  if (std::max(csr.num_rows, num_neighbors) + count <= kMostSortedOnHost && source.host)
    return uploaded(*this, source.host->transposed(num_neighbors));
  auto built = std::make_unique<CudaAdjacency>();
  const Buffer<int32_t> rows(*this, count);
  auto* const neighbors = allocate<int32_t>(*this, *built, count);
  auto* const slots = allocate<int64_t>(*this, *built, count);
  sort_keys(*this, csr.neighbors, count, num_neighbors, rows.data(), slots);
  // A slot's row is the number of rows that end at or before it.
  thrust::upper_bound(without_waiting(*this), csr.offsets + 1, csr.offsets + 1 + csr.num_rows, slots,
                      slots + count, neighbors);
  if (csr.edges)
    for_each(stream, "slots_to_edges", count, [=] __device__(int64_t i) { slots[i] = csr.edges[slots[i]]; });
  built->csr = {num_neighbors, count, nullptr, neighbors, slots};
  index_rows(*this, rows.data(), *built);
  return built;
}

}  // namespace napgnn::gpu
