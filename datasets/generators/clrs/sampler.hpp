#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "datasets/generators/clrs/adjacency.hpp"
#include "napgnn/trace.hpp"

namespace napgnn::clrs {

enum class GraphFamily { kErdosRenyi, kWattsStrogatz, kDelaunay };
inline constexpr std::string_view kFamilyNames[] = {"er", "ws", "delaunay"};

/// What can be varied in the inputs, beside their size. Each algorithm reads the options that concern it.
struct SamplerOptions {
  std::vector<double> edge_probabilities;  ///< Dense graphs: one is picked a sample. Empty for the default.
  int longest_pattern =
      0;  ///< Matchers: the pattern's length is drawn from 1 to this. 0 for a fifth of the size.
  GraphFamily family = GraphFamily::kErdosRenyi;  ///< Sparse graphs.
  /// Rounds weights and lots to floats before the run, so that the answer is exactly that of the stored
  /// input.
  bool single_precision = false;
};

enum class GraphShape {
  kUndirected,
  kDirected,
  kAcyclic,
  kEither,  ///< Drawn graphs are undirected, and a given one keeps its one-way edges.
};

/// A graph and a source that an algorithm runs on in place of drawn ones.
struct GivenGraph {
  std::function<Adjacency(GraphShape, bool weighted)> graph;
  std::function<int()> source;
};

/// Draws the input of one sample. The order of the draws is part of the benchmark.
struct Sampler {
  Draws& random;
  int size;
  const SamplerOptions& options;
  const GivenGraph* given = nullptr;

  std::vector<double> keys() { return random.uniforms(size); }
  double stored(double value) const { return options.single_precision ? static_cast<float>(value) : value; }
  std::vector<int> integers(int count, int bound);
  int source() { return given ? given->source() : random.below(size); }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random.below(count_of(choices))];
  }

  Adjacency directed();
  /// Each direction is drawn, and an edge needs both: it has probability p squared, and a loop p.
  Adjacency undirected(bool weighted, GraphShape shape = GraphShape::kUndirected);
  Adjacency acyclic(bool weighted);
  /// Four dense blocks of nodes, and a few edges that lead only from earlier blocks to later ones.
  Adjacency communities();
};

/// The weight of an undirected edge, from the uniform draws of its two directions.
double symmetric_weight(double forward, double backward);

}  // namespace napgnn::clrs
