#pragma once

#include <vector>

#include "datasets/generators/clrs/adjacency.hpp"
#include "datasets/generators/clrs/salsa_recipes.hpp"
#include "datasets/generators/clrs/sampler.hpp"

// Each generator gives distinct pairs of distinct nodes, in time and memory that grow with their number.

namespace napgnn::salsa {

using clrs::Edge;
using clrs::GraphFamily;

/// Each pair with the given probability, which is between 0 and 1, and neither.
std::vector<Edge> erdos_renyi(Draws& random, int num_nodes, double probability);

/// A ring that joins each node to its `degree` nearest, an even number below num_nodes. With the given
/// probability, each edge has its far end moved to a node that is not yet a neighbour of the near one.
std::vector<Edge> watts_strogatz(Draws& random, int num_nodes, int degree, double probability);

struct GridPoint {
  int32_t x = 0, y = 0;
};

/// The Delaunay triangulation, exactly, as the coordinates are whole. A repeated point gets no edge.
std::vector<Edge> delaunay(const std::vector<GridPoint>& points);

/// A connected graph from the benchmark's distribution of that family.
clrs::Adjacency connected_graph(clrs::Sampler& draw, bool weighted);

}  // namespace napgnn::salsa
