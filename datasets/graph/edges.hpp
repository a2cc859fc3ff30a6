#pragma once

#include <cstdint>

#include "datasets/graph/plan.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// The messages that the edges of a file become.
enum class Flow {
  kUndirected,  ///< One each way. Two rows that are each other's reverse, with equal values, are one edge.
  kBothWays,    ///< One each way for every row, and kDirectionColumn tells them apart.
  kOneWay,      ///< From sender to receiver.
};

struct EdgeOptions {
  Flow flow = Flow::kUndirected;
  bool self_loops = true;  ///< Adds a loop to each node that has none.
  /// Version 1 keeps only the first of repeated undirected edges and loops, and adds no kDirectionColumn.
  int plan_version = kPlanVersion;
  bool keeps_file_edges = false;  ///< As Dataset::file_edges, which then alone has any label of the edges.
};

/// An attribute of prepared edges, if they have direction or other columns: 1 along a row of the file, -1
/// against it, and 0 for an added loop.
inline constexpr const char* kDirectionColumn = "napgnn.direction";

/// Null if there is none.
const Column* find_directions(const Dataset& data);

/// Whether the set is directed and some edge lacks a reverse with the same inputs.
bool has_direction(const Dataset& data);

/// Turns the edges as a file gives them into those that carry messages, sorted by receiver, sender and
/// inputs, so that the order of the file's rows is lost. Edge columns and offsets follow: a reverse copies
/// its edge, and an added loop has weight 1, other numbers 0 and missing codes. An edge of an undirected set
/// stands for a row each way. Afterwards `data.directed` is true.
void prepare_edges(Dataset& data, const EdgeOptions& options);

}  // namespace napgnn
