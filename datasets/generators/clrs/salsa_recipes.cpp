#include "datasets/generators/clrs/salsa_recipes.hpp"

#include <algorithm>
#include <optional>

#include "core/fail.hpp"
#include "datasets/generators/clrs/distributed.hpp"
#include "datasets/generators/clrs/graphs.hpp"

namespace napgnn::salsa {
namespace {

using clrs::Adjacency;
using clrs::Extent;
using clrs::GraphFamily;
using clrs::GraphShape;
using clrs::Recipe;
using clrs::Recorder;
using clrs::Sampler;

Extent sparse_extent(const Recipe& recipe, int size, const clrs::SamplerOptions& options) {
  const double n = size;
  if (options.family == GraphFamily::kErdosRenyi) {
    return {.n = n, .edges = n + 3 * least_probability(size) * n * n, .depth = std::log(n) / 2 + 2};
  }
  if (options.family == GraphFamily::kDelaunay)
    return {.n = n, .edges = 7 * n, .depth = std::sqrt(n) / 2 + 2};
  if (size <= kGreatestRingDegree) {
    fail_usage(recipe.dataset_name(), ": size ", size,
               " is too small for a Watts-Strogatz graph, whose nodes have up to ", kGreatestRingDegree,
               " neighbours on the ring");
  }
  return {.n = n, .edges = (kGreatestRingDegree + 1) * n, .depth = 2 * std::log2(n)};
}

enum Weights : bool { kUnweighted, kWeighted };

template <class Run>
Recipe on_graph(GraphMaker make, const char* name, const char* summary, Weights weighted, GraphShape shape,
                double (*frames)(Extent), Run run) {
  const auto draw_and_run = [=](Recorder& trace, Sampler& draw) {
    const Adjacency graph = draw.given ? draw.given->graph(shape, weighted) : make(draw, weighted);
    const std::optional<Adjacency> closed = draw.given ? std::optional(graph.closed()) : std::nullopt;
    const Adjacency& listed = closed ? *closed : graph;
    trace.start_sparse(listed, weighted);
    if constexpr (std::is_invocable_v<Run, Recorder&, const Adjacency&, int>) {
      run(trace, graph, draw.source());
    } else if constexpr (std::is_invocable_v<Run, Recorder&, const Adjacency&, Sampler&>) {
      run(trace, listed, draw);
    } else if constexpr (std::is_invocable_v<Run, Recorder&, const Adjacency&>) {
      run(trace, graph);
    } else {
      run(trace, listed, draw.source(), closed ? &graph : nullptr);
    }
  };
  return {.name = name,
          .summary = summary,
          .run = draw_and_run,
          .frames = frames,
          .extent = sparse_extent,
          .min_size = 2,
          .sparse = true};
}

}  // namespace

double least_probability(int num_nodes) {
  const double n = std::max(num_nodes, 16);  // All training sizes share the range of the largest.
  return std::log(n) / n;
}

std::vector<Recipe> recipes_on(GraphMaker make) {
  const auto one_a_node = [](Extent e) { return e.n + 1; };
  using enum GraphShape;
  Recipe bellman_ford = on_graph(
      make, "bellman_ford", "shortest paths from a source, in rounds", kWeighted, kEither,
      [](Extent e) { return 3 * e.depth; }, clrs::bellman_ford);
  bellman_ford.in_benchmark = false;
  return {
      on_graph(
          make, "bfs", "breadth-first search", kUnweighted, kEither, [](Extent e) { return e.depth + 1; },
          clrs::bfs),
      on_graph(
          make, "dfs", "depth-first search", kUnweighted, kEither, [](Extent e) { return 3 * e.n; },
          clrs::dfs),
      on_graph(make, "dijkstra", "shortest paths from a source", kWeighted, kEither, one_a_node,
               clrs::dijkstra),
      on_graph(
          make, "eccentricity", "the most hops from a source, by flood and echo", kUnweighted, kEither,
          [](Extent e) { return 2 * e.depth + 2; }, eccentricity),
      on_graph(
          make, "fast_mis", "a maximal independent set, by drawing lots", kUnweighted, kUndirected,
          [](Extent e) { return std::log(e.n) + 2; }, fast_mis),
      on_graph(make, "mst_prim", "a minimum spanning tree, grown from a source", kWeighted, kUndirected,
               one_a_node, clrs::mst_prim),
      bellman_ford,
  };
}

}  // namespace napgnn::salsa
