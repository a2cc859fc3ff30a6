#include "datasets/generators/salsa/random_graphs.hpp"

#include <boost/graph/erdos_renyi_generator.hpp>
#include <boost/graph/small_world_generator.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <boost/random/linear_congruential.hpp>
#include <cmath>

#include "datasets/generators/salsa/salsa.hpp"

namespace napgnn::salsa {
namespace {

using clrs::count_of;

/// All that Boost's generators ask of a graph type.
struct UndirectedTraits {
  using directed_category = boost::undirected_tag;
  using vertices_size_type = size_t;
  using edges_size_type = size_t;
};

/// Draws, as the engine that Boost expects.
struct Engine {
  using result_type = uint32_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT32_MAX; }
  result_type operator()() { return random.word(); }

  Draws& random;
};

bool connected(int num_nodes, const std::vector<Edge>& edges) {
  boost::disjoint_sets_with_storage<> sets(num_nodes);
  int components = num_nodes;
  for (const Edge& edge : edges) {
    if (sets.find_set(edge.u) == sets.find_set(edge.v)) continue;
    sets.union_set(edge.u, edge.v);
    --components;
  }
  return components == 1;
}

std::vector<GridPoint> uniform_points(Draws& random, int count) {
  std::vector<GridPoint> points(count);
  for (GridPoint& point : points) {
    point = {static_cast<int32_t>(random.word() >> 1), static_cast<int32_t>(random.word() >> 1)};
  }
  return points;
}

/// The parameters are drawn once a graph, and stay when it is drawn again.
std::vector<Edge> connected_edges(clrs::Sampler& draw) {
  const int n = draw.size;
  const auto until_connected = [n](const auto& generate) {
    while (true) {
      std::vector<Edge> edges = generate();
      if (connected(n, edges)) return edges;
    }
  };
  if (draw.options.family == GraphFamily::kErdosRenyi) {
    const double probability = least_probability(n) * (1 + 2 * draw.random.uniform());
    return until_connected([&] { return erdos_renyi(draw.random, n, probability); });
  }
  if (draw.options.family == GraphFamily::kWattsStrogatz) {
    const int degree = draw.pick<int>({4, 6, kGreatestRingDegree});
    const double probability = draw.random.uniforms(1, 0.05, 0.2)[0];
    return until_connected([&] { return watts_strogatz(draw.random, n, degree, probability); });
  }
  return until_connected([&] { return delaunay(uniform_points(draw.random, n)); });
}

}  // namespace
const std::vector<clrs::Recipe>& recipes() {
  static const std::vector<clrs::Recipe> all = recipes_on(connected_graph);
  return all;
}

}  // namespace napgnn::salsa

template <>
struct boost::graph_traits<napgnn::salsa::UndirectedTraits> : napgnn::salsa::UndirectedTraits {};

namespace napgnn::salsa {

std::vector<Edge> erdos_renyi(Draws& random, int num_nodes, double probability) {
  using Pairs = boost::sorted_erdos_renyi_iterator<Engine, UndirectedTraits>;
  Engine engine = {random};
  std::vector<Edge> edges;
  for (Pairs pair(engine, num_nodes, probability), end; pair != end; ++pair) {
    edges.push_back({static_cast<int>(pair->first), static_cast<int>(pair->second)});
  }
  return edges;
}

std::vector<Edge> watts_strogatz(Draws& random, int num_nodes, int degree, double probability) {
  // Boost gives the ring alone. Its own rewiring can repeat an edge, and never picks a ring neighbour that
  // was lost, which at 16 nodes is a different distribution.
  using Ring = boost::small_world_iterator<boost::minstd_rand, UndirectedTraits>;
  boost::minstd_rand unused;
  std::vector<Edge> edges;
  std::vector<std::vector<int>> neighbors(num_nodes);
  const auto link = [&](const Edge& edge) {
    neighbors[edge.u].push_back(edge.v);
    neighbors[edge.v].push_back(edge.u);
  };
  for (Ring pair(unused, num_nodes, degree), end; pair != end; ++pair) {
    link(edges.emplace_back(Edge{static_cast<int>(pair->first), static_cast<int>(pair->second)}));
  }
  // Every node's nearest edge comes first, then every node's second nearest, and so on.
  for (int step = 0; step < degree / 2; ++step) {
    for (int u = 0; u < num_nodes; ++u) {
      const std::vector<int>& taken = neighbors[u];
      if (random.uniform() >= probability || count_of(taken) == num_nodes - 1) continue;
      int v = u;
      while (v == u || std::find(taken.begin(), taken.end(), v) != taken.end()) v = random.below(num_nodes);
      Edge& edge = edges[u * (degree / 2) + step];
      std::erase(neighbors[u], edge.v);
      std::erase(neighbors[edge.v], u);
      edge.v = v;
      link(edge);
    }
  }
  return edges;
}

clrs::Adjacency connected_graph(clrs::Sampler& draw, bool weighted) {
  std::vector<Edge> edges = connected_edges(draw);
  if (weighted) {
    for (Edge& edge : edges) {
      const double forward = draw.random.uniform();
      edge.weight = draw.stored(clrs::symmetric_weight(forward, draw.random.uniform()));
    }
  }
  return {draw.size, edges};
}

}  // namespace napgnn::salsa
