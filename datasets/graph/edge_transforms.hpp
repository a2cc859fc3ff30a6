#pragma once

#include "core/fail.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Returns how many it dropped. The ends of the others are already final.
int64_t drop_edges(Dataset& data, const std::vector<bool>& dropped);

// Each says in a note what it changed.

/// Clears `directed`, and keeps one edge of each pair that runs both ways: the first.
void make_undirected(Dataset& data, const Notify& notify);

/// Keeps the first edge from each sender to each receiver; in an undirected set, between each pair.
void drop_duplicates(Dataset& data, const Notify& notify);

void drop_loops(Dataset& data, const Notify& notify);

/// Those of the three that the data settings name.
void transform_edges(Dataset& data, const std::map<std::string, std::string>& settings, const Notify& notify);

}  // namespace napgnn
