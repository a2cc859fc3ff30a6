#pragma once

// The graph as one part of a split may see it.

#include "tasks/graph/parts.hpp"

namespace napgnn {

/// Whether each edge is known once the rows of `part` are: it is no row of a later part and, with --time, no
/// later than the last of them. `rows` are those of `level`.
std::vector<bool> edges_known_by(const Dataset& data, Level level, const RowParts& rows, Part part);

struct Snapshot {
  Dataset data;
  RowParts rows;  ///< Only those of its own part.
};

/// Only those edges, and the nodes that they join, that are rows of the part, or that are dated within it. So
/// nothing that comes later can change it, not even a node's number.
Snapshot snapshot_for(Dataset data, Level level, const RowParts& rows, Part part);

/// For the training part's, whose encoding must not learn of later categories.
void forget_unused_categories(Dataset& data);

/// Gives a later part's the roles and the edges of training.
void prepare_like(Dataset& data, const Encoding& encoding);

/// For the table of a run with --time.
PlanTable describe_times(const Dataset& data, Level level, const RowParts& rows);

}  // namespace napgnn
