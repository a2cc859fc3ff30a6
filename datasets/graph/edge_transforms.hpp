#pragma once

#include "core/options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Keeps the edges `rows`, whose ends are already final, in that order but grouped by graph.
void select_edges(Dataset& data, std::vector<int64_t> rows);

/// Returns how many it dropped. The ends of the others are already final.
int64_t drop_edges(Dataset& data, const std::vector<bool>& dropped);

// Each says in a note what it changed.

/// Clears `directed`, and keeps one of two rows that are each other's reverse and have the same inputs. Plan
/// version 1 does not compare the inputs.
void make_undirected(Dataset& data, int plan_version, const Notify& notify);

/// Keeps the first edge from each sender to each receiver; in an undirected set, between each pair.
void drop_duplicates(Dataset& data, const Notify& notify);

void drop_loops(Dataset& data, const Notify& notify);

/// Those of the three that the options name.
void transform_edges(Dataset& data, const Options& settings, int plan_version, const Notify& notify);

}  // namespace napgnn
