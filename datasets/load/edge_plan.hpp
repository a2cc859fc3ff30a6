#pragma once

// The parts of the data plan for types, times, and tasks on edges. Each adds to `options` what it works out.

#include "datasets/load/data_plan.hpp"

namespace napgnn {

void choose_types(Dataset& data, Options& options, DataUse use);

/// Makes numbers of the columns of --time. They are no inputs, unless --features lists them.
void choose_time(Dataset& data, const Options& options, DataUse use);

/// For links and labels of edges, once the label is chosen. It settles whether the two ends are of one type,
/// leaves out other relations' copies of the label, and makes any split one column called `split`.
void plan_edge_task(Dataset& data, Options& options, DataUse use);

}  // namespace napgnn
