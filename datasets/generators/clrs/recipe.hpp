#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "datasets/generators/clrs/recorder.hpp"
#include "datasets/generators/clrs/sampler.hpp"

namespace napgnn::clrs {

/// The likely measures of an input, from which the memory of its trace is foreseen.
struct Extent {
  double n = 0;      ///< Nodes.
  double edges = 0;  ///< Cells of an edge probe.
  double depth = 0;  ///< Hops from a source to the farthest node.
  double p = 0;      ///< The greatest edge probability.
};

struct Recipe;

/// The extent of a dense sample of `size` nodes.
Extent dense_extent(const Recipe& recipe, int size, const SamplerOptions& options);

/// An algorithm with its sampler, and what the benchmark knows about it.
struct Recipe {
  std::string name;
  std::string summary;
  std::function<void(Recorder&, Sampler&)> run;
  /// About as many frames as a long run takes.
  double (*frames)(Extent) = [](Extent e) { return e.n + 1; };
  /// Throws UsageError for a size or option that the sampler cannot take.
  Extent (*extent)(const Recipe&, int size, const SamplerOptions&) = dense_extent;
  int min_size = 1;
  double edge_probability = 0;  ///< The default; 0 if the input is not a dense graph.
  int evaluation_factor = 1;    ///< Outputs of few cells need this many times the samples for a steady score.
  bool constant_pred = false;   ///< The hint `pred_h` never changes.
  bool has_pattern = false;     ///< It reads SamplerOptions::longest_pattern.
  bool sparse = false;
  bool in_benchmark = true;  ///< If not, the name of its suite does not stand for it.
  bool trusted = true;       ///< If not, the values of every sample are checked.

  /// As the command line spells it: clrs:bfs.
  std::string dataset_name() const { return trusted ? (sparse ? "salsa:" : "clrs:") + name : name; }
};

/// The 30 algorithms of CLRS-30, by name.
const std::vector<Recipe>& recipes();

/// The recipe of a user's algorithm.
Recipe recipe_of(const Algorithm& algorithm);

// The families that make up recipes().
std::vector<Recipe> sorting_recipes();
std::vector<Recipe> searching_recipes();
std::vector<Recipe> greedy_recipes();
std::vector<Recipe> dynamic_programming_recipes();
std::vector<Recipe> string_recipes();
std::vector<Recipe> geometry_recipes();
std::vector<Recipe> graph_recipes();
std::vector<Recipe> depth_first_recipes();

}  // namespace napgnn::clrs
