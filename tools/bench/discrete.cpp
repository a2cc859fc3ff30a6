// Times a learned Dijkstra against Boost.Graph's on one large graph, and checks every distance.
//
//   napgnn train salsa:dijkstra --processor discrete --out runs/dijkstra
//   bench_discrete runs/dijkstra [NODES]

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <chrono>
#include <cstdio>

#include "datasets/generators/salsa/random_graphs.hpp"
#include "napgnn/reasoner.hpp"

namespace {

using namespace napgnn;

struct Road {
  float length = 0;
};
using Network = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Road,
                                                   boost::no_property, int32_t>;

Dataset drawn_graph(clrs::GraphFamily family, int num_nodes) {
  Draws random(1);
  const clrs::SamplerOptions options = {.family = family};
  clrs::Sampler sampler = {random, num_nodes, options};
  const clrs::Adjacency graph = salsa::connected_graph(sampler, true);
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<float> lengths;
  for (int u = 0; u < num_nodes; ++u) {
    for (const auto& [v, weight] : graph.from(u)) {
      if (v <= u) continue;
      src.push_back(u);
      dst.push_back(v);
      lengths.push_back(static_cast<float>(weight));
    }
  }
  Dataset data = Dataset::of_edges(num_nodes, src, dst);
  data.directed = false;
  data.edge_columns = {Column::of_numbers("length", Role::kWeight, 1, lengths)};
  return data;
}

Network boost_graph(const Dataset& data) {
  std::vector<std::pair<int32_t, int32_t>> ends;
  std::vector<Road> roads;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    ends.insert(ends.end(), {{data.src[e], data.dst[e]}, {data.dst[e], data.src[e]}});
    roads.insert(roads.end(), 2, {data.edge_columns[0].numbers[e]});
  }
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), roads.begin(),
          static_cast<int32_t>(data.num_nodes())};
}

class Stopwatch {
 public:
  /// Since the last call.
  double lap() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Whether every route was a shortest one.
bool race(const Reasoner& model, const Dataset& data, const char* name) {
  constexpr int kRounds = 3;
  std::array<std::vector<double>, 4> seconds;
  int64_t wrong = 0;
  for (int round = 0; round < kRounds; ++round) {
    Stopwatch watch;
    const Network network = boost_graph(data);
    seconds[0].push_back(watch.lap());
    std::vector<double> distances(data.num_nodes());
    std::vector<int32_t> before(data.num_nodes());
    dijkstra_shortest_paths(network, 0,
                            boost::weight_map(get(&Road::length, network))
                                .distance_map(boost::make_iterator_property_map(
                                    distances.begin(), get(boost::vertex_index, network)))
                                .predecessor_map(boost::make_iterator_property_map(
                                    before.begin(), get(boost::vertex_index, network)))
                                .distance_combine(std::plus<double>())
                                .distance_compare(std::less<double>()));
    seconds[1].push_back(watch.lap());
    Reasoner::Run run = model.start(data, 0);
    seconds[2].push_back(watch.lap());
    run.finish();
    const std::vector<float> parents = run.get("pi");
    seconds[3].push_back(watch.lap());
    for (int32_t node = 1; node < data.num_nodes(); ++node) {
      const auto parent = static_cast<int32_t>(parents[node]);
      const auto [road, exists] = edge(parent, node, network);
      wrong += exists && distances[parent] + network[road].length == distances[node] ? 0 : 1;
    }
  }
  std::array<double, 4> median = {};
  for (size_t i = 0; i < seconds.size(); ++i) {
    std::ranges::sort(seconds[i]);
    median[i] = seconds[i][kRounds / 2];
  }
  std::printf(
      "%s: search %.2f s against Boost's %.2f, %.1f times; with setting up %.2f against %.2f, %.1f times; "
      "%ld routes wrong\n",
      name, median[3], median[1], median[3] / median[1], median[2] + median[3], median[0] + median[1],
      (median[2] + median[3]) / (median[0] + median[1]), wrong / kRounds);
  return wrong == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const Reasoner model = Reasoner::load(argc > 1 ? argv[1] : "runs/dijkstra", {"cpu", 1});
  const int num_nodes = argc > 2 ? std::stoi(argv[2]) : 1000000;
  const bool ring = race(model, drawn_graph(clrs::GraphFamily::kWattsStrogatz, num_nodes), "ws");
  return race(model, drawn_graph(clrs::GraphFamily::kDelaunay, num_nodes), "delaunay") && ring ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
