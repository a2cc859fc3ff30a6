#pragma once

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Puts the graphs, and the nodes of each, in the order of their ids, so that the order of a table's rows
/// decides nothing. Large features that stay in their file or array keep their order.
void sort_by_id(Dataset& data);

/// Puts the edges in the order of their ends and their inputs, and then of their time, likewise.
void sort_edges(Dataset& data);

}  // namespace napgnn
