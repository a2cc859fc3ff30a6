#pragma once

#include <vector>

#include "core/fail.hpp"
#include "datasets/graph/edge_transforms.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Makes node i the one that was `rows[i]`, or for kNewRow a new one with missing values and an empty id, and
/// divides the nodes into graphs at `offsets`. Ids, columns and splits follow, and edges that lose an end go.
/// Graph columns are left as they are. Throws if an edge would join two graphs.
void select_nodes(Dataset& data, const std::vector<int64_t>& rows, std::vector<int64_t> offsets);

/// Divides the one graph of `data` by a number for each node. Returns a node of each graph, as they were
/// numbered before.
std::vector<int64_t> divide_into_graphs(Dataset& data, const std::vector<int32_t>& graphs);

// Each says in a note what it changed.

/// In each graph, whatever the directions. Of equal components the first is kept.
void keep_largest_component(Dataset& data, const Notify& notify);

/// Gives each number of the node and edge features mean 0 and deviation 1: over the training part of the
/// first split where that says which rows to take, and otherwise over all rows.
void standardise_features(Dataset& data, const Notify& notify);

}  // namespace napgnn
