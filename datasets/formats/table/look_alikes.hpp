#pragma once

// Tables that could pass for a plain edge list, and are something else.

#include "datasets/formats/table/endpoints.hpp"

namespace napgnn {

/// Throws if the table describes one node in each row.
void refuse_node_table(const TextFile& file, const TableStart& table);

/// Throws if each row lists a node and all its neighbours.
void refuse_adjacency_list(const TextFile& file, const TableStart& table);

/// Whether its first three columns are a source, a relation and a target.
bool holds_triples(const TableStart& table);

/// Throws if the columns at `ends` are plainly not the two ends of an edge in each row.
void refuse_false_ends(const TextFile& file, const TableStart& table, const Ends& ends);

/// Whether the first row gives the numbers of nodes and of edges, and is no edge itself.
bool starts_with_counts(const TableStart& table);

}  // namespace napgnn
