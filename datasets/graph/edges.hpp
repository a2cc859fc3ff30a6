#pragma once

#include <cstdint>

#include "core/fail.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

struct EdgeOptions {
  /// Keep edges as given, parallel ones too, instead of making them symmetric and merging repeats. A Dataset
  /// that is itself undirected still gets the reverses that it does not list.
  bool directed = false;

  /// Leave every node with exactly one loop. Otherwise none is added.
  bool self_loops = true;
};

/// Turns the edges as a file gives them into those that carry messages, sorted by receiver and then sender,
/// in linear time, and says in one note what that changed. Edge columns and offsets follow: of merged edges
/// the first one's values are kept, an added reverse copies its edge, and an added loop has weight 1, other
/// numbers 0 and missing codes. Afterwards `data.directed` is true, as each stored edge is one direction.
void prepare_edges(Dataset& data, const EdgeOptions& options, const Notify& notify);

}  // namespace napgnn
