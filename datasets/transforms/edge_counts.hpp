#pragma once

#include "napgnn/dataset.hpp"

namespace napgnn {

struct EdgeCounts {
  int64_t simple = 0;   ///< Distinct unordered pairs, without loops.
  int64_t one_way = 0;  ///< Those of them that are stored in one direction only.
  int64_t loops = 0;    ///< Stored edges from a node to itself.
  int64_t repeats = 0;  ///< Stored edges with the sender and receiver of an earlier one.
};

EdgeCounts count_edges(const Dataset& data);

/// Whether it is a multigraph. In an undirected set, an edge and its reverse are parallel.
bool has_parallel_edges(const Dataset& data);

}  // namespace napgnn
