#pragma once

#include "napgnn/plan.hpp"
#include "nn/network.hpp"
#include "train/options.hpp"

namespace napgnn {

/// The part of a network's configuration that the options decide, and not the data.
NetworkConfig network_config(const TrainOptions& options);

/// Throws for a network that cannot be built, or that cannot fit in memory.
void check_network_options(const TrainOptions& options);

/// "nap with 2 layers of width 64"
PlanRow describe_network(const TrainOptions& options);

/// Sets to 0 what the edges' two marks of direction add to a message. At a random start that drowns the
/// senders' rows, which costs accuracy wherever the direction says little.
void start_undirected(const Parameters& parameters);

}  // namespace napgnn
