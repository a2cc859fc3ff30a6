#include "models/reasoner/graph_sample.hpp"

#include <algorithm>
#include <tuple>

#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "datasets/generators/clrs/recipe.hpp"
#include "datasets/generators/clrs/rewrites.hpp"
#include "datasets/generators/clrs/salsa_recipes.hpp"

namespace napgnn {
namespace {

using clrs::Edge;

const clrs::Recipe& graph_recipe(const reasoning::Signature& algorithm, bool sparse) {
  const bool dense_probes = !sparse || find_probe(algorithm.probes, "adj") >= 0;
  static const std::vector<clrs::Recipe> sparse_recipes = salsa::recipes_on(nullptr);
  for (const clrs::Recipe& recipe : dense_probes ? clrs::recipes() : sparse_recipes) {
    if (recipe.name == algorithm.name && (recipe.sparse || recipe.edge_probability > 0)) return recipe;
  }
  fail_usage(algorithm.name,
             " is not one of the benchmarks' graph algorithms, so it cannot run on a graph file; "
             "eval scores it");
}

/// In (0, 1], as in training.
std::vector<double> edge_weights(const Dataset& data, const Notify& notify) {
  const auto column = std::find_if(data.edge_columns.begin(), data.edge_columns.end(),
                                   [](const Column& one) { return one.role == Role::kWeight; });
  std::vector<double> weights(data.num_edges(), 1);
  if (column == data.edge_columns.end()) {
    notify(
        data.source + " has no edge weights, so each is 1" +
        (data.edge_columns.empty() ? "" : "; --weight can name one of " + join(names_of(data.edge_columns))));
    return weights;
  }
  double largest = 1;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    weights[e] = column->numbers[e];
    if (!(weights[e] > 0) || std::isinf(weights[e])) {
      fail(data.source, "the edge from '", node_name(data, data.src[e]), "' to '",
           node_name(data, data.dst[e]), "' has the weight ", weights[e],
           "; expected a finite number above 0");
    }
    largest = std::max(largest, weights[e]);
  }
  if (largest > 1)
    notify(concat("the weights are divided by ", largest, ", since those of training are at most 1"));
  for (double& weight : weights) weight /= largest;
  return weights;
}

/// Distinct and sorted. Undirected ones have u <= v.
std::vector<Edge> distinct_edges(const Dataset& data, bool directed, bool weighted, const Notify& notify) {
  const std::vector<double> weights =
      weighted ? edge_weights(data, notify) : std::vector<double>(data.num_edges(), 1);
  if (data.directed && !directed)
    notify("the algorithm is for undirected graphs, so each edge counts both ways");
  std::vector<Edge> edges;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const int u = data.src[e];
    const int v = data.dst[e];
    if (directed || u <= v) edges.push_back({u, v, weights[e]});
    if (directed ? !data.directed : u > v) edges.push_back({v, u, weights[e]});
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return std::tie(a.u, a.v, a.weight) < std::tie(b.u, b.v, b.weight);
  });
  edges.erase(std::unique(edges.begin(), edges.end(),
                          [](const Edge& a, const Edge& b) { return a.u == b.u && a.v == b.v; }),
              edges.end());
  return edges;
}

void check_acyclic(const Dataset& data, const clrs::Adjacency& graph) {
  std::vector<int> waiting(graph.num_nodes());
  for (const clrs::Arc& arc : graph.arcs()) ++waiting[arc.to];
  std::vector<int> free;
  for (int node = 0; node < graph.num_nodes(); ++node) {
    if (waiting[node] == 0) free.push_back(node);
  }
  for (size_t next = 0; next < free.size(); ++next) {
    for (const clrs::Arc& arc : graph.from(free[next])) {
      if (--waiting[arc.to] == 0) free.push_back(arc.to);
    }
  }
  if (free.size() < waiting.size())
    fail(data.source, "the graph has a cycle, and the algorithm needs a directed one with none");
}

clrs::Adjacency adjacency_for(const clrs::Recipe& recipe, const Dataset& data, clrs::GraphShape shape,
                              bool weighted, const Notify& notify) {
  const auto n = static_cast<int>(data.num_nodes());
  const bool directed = shape != clrs::GraphShape::kUndirected;
  std::vector<Edge> edges = distinct_edges(data, directed, weighted, notify);
  if (recipe.sparse) {
    std::erase_if(edges, [](const Edge& edge) { return edge.u == edge.v; });
    return {n, edges};
  }
  clrs::Square<double> weights(n);
  for (const Edge& edge : edges) {
    weights(edge.u, edge.v) = edge.weight;
    if (!directed) weights(edge.v, edge.u) = edge.weight;
  }
  clrs::Adjacency graph(weights);
  if (shape == clrs::GraphShape::kAcyclic) check_acyclic(data, graph);
  return graph;
}

int find_source(const clrs::Recipe& recipe, const Dataset& data, const std::optional<std::string>& name) {
  if (!name) fail_usage(recipe.name, " starts from a node: give its name with --source");
  int node = 0;
  while (node < data.num_nodes() && node_name(data, node) != *name) ++node;
  if (node == data.num_nodes())
    fail_usage(data.source, " has no node '", *name, "'; its first is '", node_name(data, 0), "'");
  bool has_edge = false;
  for (int64_t e = 0; e < data.num_edges(); ++e) has_edge |= (data.src[e] == node) != (data.dst[e] == node);
  if (recipe.sparse && !has_edge)
    fail(data.source, "the source '", *name, "' has no neighbour; ", recipe.dataset_name(), " needs one");
  return node;
}

}  // namespace

std::string node_name(const Dataset& data, int64_t node) {
  return data.node_ids.empty() ? std::to_string(node) : data.node_ids[node];
}

Sample sample_on_graph(const reasoning::Signature& algorithm, bool sparse, const Dataset& data,
                       const std::optional<std::string>& source, const Notify& notify) {
  const clrs::Recipe& recipe = graph_recipe(algorithm, sparse);
  if (data.num_graphs() != 1)
    fail(data.source, "it holds ", data.num_graphs(), " graphs; a reasoner runs on one");
  if (data.num_nodes() < 1 || data.num_nodes() >= kMostSampleNodes)
    fail(data.source, "it has ", data.num_nodes(), " nodes; expected 1 to ", kMostSampleNodes - 1);
  constexpr double kBytesPerPair = 400;  // The sample, the layout, the channels and the triplets.
  const double bytes = kBytesPerPair * std::pow(data.num_nodes(), 2);
  if (!recipe.sparse && bytes > system_memory()) {
    fail(data.source, "all pairs of its ", data.num_nodes(), " nodes would take about ", bytes_text(bytes),
         ", and there is ", bytes_text(system_memory()),
         "; a model trained on salsa: data needs only the edges");
  }

  bool took_source = false;
  const clrs::GivenGraph given = {[&](clrs::GraphShape shape, bool weighted) {
                                    return adjacency_for(recipe, data, shape, weighted, notify);
                                  },
                                  [&] {
                                    took_source = true;
                                    return find_source(recipe, data, source);
                                  }};
  SampleSet set = {data.source, recipe.name};
  clrs::Recorder recorder(data.source, set.probes, {.every_frame = false, .most_bytes = system_memory()});
  Draws random(0);
  const clrs::SamplerOptions options;
  clrs::Sampler sampler = {random, static_cast<int>(data.num_nodes()), options, &given};
  recipe.run(recorder, sampler);
  if (source && !took_source) fail_usage("--source does not apply: ", recipe.name, " has none");
  set.samples.push_back(recorder.finish());
  clrs::conform(set, algorithm.probes, sparse);
  if (!clrs::same_probes(set.probes, algorithm.probes))
    fail(algorithm.name, "the model's probes are not those of ", recipe.dataset_name());
  return std::move(set.samples.front());
}

}  // namespace napgnn
