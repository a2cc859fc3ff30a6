#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "backend/arguments.hpp"

namespace napgnn {

/// A Csr in the host's memory, made by a stable counting sort. A vector is empty where the Csr has null.
struct HostCsr {
  std::vector<int64_t> offsets, edges;
  std::vector<int32_t> neighbors;

  /// As Backend::build_adjacency.
  static HostCsr grouped(int64_t num_rows, std::span<const int32_t> rows, std::span<const int32_t> others) {
    HostCsr built = {.offsets = count_offsets(num_rows, rows), .neighbors = {others.begin(), others.end()}};
    if (std::is_sorted(rows.begin(), rows.end())) return built;
    built.edges.resize(rows.size());
    std::vector<int64_t> next = built.offsets;
    for (int64_t edge = 0; edge < std::ssize(rows); ++edge) {
      const int64_t slot = next[rows[edge]]++;
      built.edges[slot] = edge;
      if (!others.empty()) built.neighbors[slot] = others[edge];
    }
    return built;
  }

  /// As Backend::transpose.
  HostCsr transposed(int64_t num_neighbors) const {
    const Csr csr = view();
    HostCsr built = {count_offsets(num_neighbors, neighbors), std::vector<int64_t>(csr.num_edges),
                     std::vector<int32_t>(csr.num_edges)};
    std::vector<int64_t> next = built.offsets;
    for (int64_t row = 0; row < csr.num_rows; ++row) {
      for (int64_t slot = csr.offsets[row]; slot < csr.offsets[row + 1]; ++slot) {
        const int64_t new_slot = next[csr.neighbors[slot]]++;
        built.neighbors[new_slot] = static_cast<int32_t>(row);
        built.edges[new_slot] = csr.edge(slot);
      }
    }
    return built;
  }

  Csr view() const {
    return {std::ssize(offsets) - 1, offsets.back(), offsets.data(),
            neighbors.empty() ? nullptr : neighbors.data(), edges.empty() ? nullptr : edges.data()};
  }

 private:
  static std::vector<int64_t> count_offsets(int64_t num_rows, std::span<const int32_t> rows) {
    std::vector<int64_t> offsets(num_rows + 1, 0);
    for (const int32_t row : rows) ++offsets[row + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
  }
};

}  // namespace napgnn
