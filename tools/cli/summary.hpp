#pragma once

#include "datasets/transforms/edge_counts.hpp"
#include "datasets/transforms/statistics.hpp"

namespace napgnn::cli {

/// What `info` and `convert` say of a data set, on standard output. `statistics` may be null.
void print_summary(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics, bool json);

}  // namespace napgnn::cli
