#pragma once

#include "nn/blocks.hpp"

namespace napgnn {

/// The one list, which the command line, the tests and the benchmarks all read.
const std::vector<Aggregator>& aggregators();

/// Adds to that list. Call it before any thread reads the list. Throws if the name is taken.
void register_aggregator(Aggregator aggregator);

/// Throws a UsageError for an unknown name, or for heads that do not divide the width.
const Aggregator& checked_aggregator(const std::string& name, const BlockConfig& config);

}  // namespace napgnn
