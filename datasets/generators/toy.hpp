#pragma once

#include <string_view>

#include "napgnn/dataset.hpp"

// Small built-in graphs, the same on every machine. They need nothing but the core.

namespace napgnn {

inline constexpr std::string_view kToyPrefix = "toy:";

/// toy:vote. Each of 4,000 nodes has one of 4 teams, one of 5 colours and about 32 random neighbours. Its
/// label is the commonest colour among itself and the neighbours of its own team; a node with a tie has none.
/// So an aggregator must both pick neighbours and count them.
Dataset vote_graph();

/// toy:power-law, for benchmarks. 2,400 nodes and about 33,000 undirected edges, each end being the node of
/// rank r with a chance proportional to r^-0.55. The 50 features and the 121 classes are random.
Dataset power_law_graph();

/// toy:uniform: the same, with every end equally likely.
Dataset uniform_graph();

/// toy:small-graphs: 128 graphs of 10 to 40 nodes, with about twice as many edges, and the same columns.
Dataset small_graphs();

/// By the name after the prefix.
Dataset toy_dataset(std::string_view name);

}  // namespace napgnn
