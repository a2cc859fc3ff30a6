#pragma once

#include "api/commands/command.hpp"
#include "datasets/transforms/edge_counts.hpp"
#include "datasets/transforms/statistics.hpp"

namespace napgnn {

/// What `info` and `convert` say of a data set. `statistics` may be null.
Outcome describe_dataset(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics);

}  // namespace napgnn
