#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {

Extent dense_extent(const Recipe& /*recipe*/, int size, const SamplerOptions& options) {
  const double n = size;
  double p = 0;
  for (const double probability : options.edge_probabilities) p = std::max(p, probability);
  return {.n = n, .edges = n * n, .depth = std::log2(n) + 1, .p = p};
}

const std::vector<Recipe>& recipes() {
  static const std::vector<Recipe> all = [] {
    std::vector<Recipe> joined;
    for (const auto family : {sorting_recipes, searching_recipes, greedy_recipes, dynamic_programming_recipes,
                              string_recipes, geometry_recipes, graph_recipes, depth_first_recipes}) {
      for (Recipe& recipe : family()) {
        const auto later = [&](const Recipe& other) { return other.name > recipe.name; };
        const auto place = std::find_if(joined.begin(), joined.end(), later);
        joined.insert(place, std::move(recipe));
      }
    }
    return joined;
  }();
  return all;
}

Recipe recipe_of(const Algorithm& algorithm) {
  return {
      .name = algorithm.name,
      .run = [run = algorithm.run](Recorder& trace, Sampler& draw) { run(trace, draw.random, draw.size); },
      .frames = [](Extent) { return 1.0; },  // Unknown: the recorder stops a run that outgrows memory.
      .min_size = std::max(algorithm.min_size, 1),
      .trusted = false};
}

}  // namespace napgnn::clrs
