#pragma once

#include <vector>

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::salsa {

using GraphMaker = clrs::Adjacency (*)(clrs::Sampler&, bool weighted);

/// The six algorithms of SALSA-CLRS, and Bellman-Ford, on graphs that `make` draws. With no maker they run on
/// given graphs only, and need no Boost.
std::vector<clrs::Recipe> recipes_on(GraphMaker make);

/// The least edge probability of the benchmark's Erdős–Rényi graphs. The greatest is three times this.
double least_probability(int num_nodes);

inline constexpr int kGreatestRingDegree = 8;

}  // namespace napgnn::salsa
