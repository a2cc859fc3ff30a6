// Plans routes with a learned Bellman-Ford, checks them, and repairs the wrong ones by exact relaxation.
//
//   napgnn train clrs:bellman_ford --steps 1500 --out runs/routes
//   example_route_planner runs/routes

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <cmath>
#include <cstdio>
#include <deque>
#include <napgnn/boost_graph.hpp>
#include <napgnn/napgnn.hpp>
#include <random>

namespace {

struct Road {
  double minutes = 0;
};
using Network = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property, Road>;

constexpr int kDepot = 0;

/// A town of streets on a grid.
Network make_town(int side) {
  std::mt19937 random(1);
  Network town(side * side);
  const auto build = [&](int from, int to) { add_edge(from, to, {1.0 + random() % 900 / 100.0}, town); };
  for (int crossing = 0; crossing < side * side; ++crossing) {
    if (crossing % side + 1 < side) build(crossing, crossing + 1);
    if (crossing + side < side * side) build(crossing, crossing + side);
  }
  return town;
}

/// For each crossing, the one before it on the model's route from the depot.
std::vector<int> learned_routes(const napgnn::Reasoner& model, const Network& town) {
  napgnn::Reasoner::Run run = model.start(napgnn::from_boost(town, get(&Road::minutes, town)), kDepot);
  do {
    run.step();
  } while (!run.settled() && run.steps() < static_cast<int64_t>(num_vertices(town)));
  const std::vector<float> pointers = run.get("pi");
  return {pointers.begin(), pointers.end()};
}

/// The minutes along those routes. They are infinite for one that leaves the roads, or runs in a circle.
std::vector<double> route_minutes(const Network& town, const std::vector<int>& before) {
  std::vector<double> minutes(num_vertices(town), INFINITY);
  minutes[kDepot] = 0;
  for (std::deque<int> reached = {kDepot}; !reached.empty(); reached.pop_front()) {
    for (const auto road : boost::make_iterator_range(out_edges(reached.front(), town))) {
      const auto next = static_cast<int>(target(road, town));
      if (before[next] != reached.front() || std::isfinite(minutes[next])) continue;
      minutes[next] = minutes[reached.front()] + town[road].minutes;
      reached.push_back(next);
    }
  }
  return minutes;
}

/// Relaxes roads until none gives a shorter route. Returns how many did, which is 0 if all routes were right.
int repair(const Network& town, std::vector<int>& before, std::vector<double>& minutes) {
  int relaxations = 0;
  std::deque<int> doubtful(vertices(town).first, vertices(town).second);
  for (before[kDepot] = kDepot; !doubtful.empty(); doubtful.pop_front()) {
    const int from = doubtful.front();
    for (const auto road : boost::make_iterator_range(out_edges(from, town))) {
      const auto to = static_cast<int>(target(road, town));
      if (!(minutes[from] + town[road].minutes < minutes[to])) continue;
      minutes[to] = minutes[from] + town[road].minutes;
      before[to] = from;
      doubtful.push_back(to);
      ++relaxations;
    }
  }
  return relaxations;
}

}  // namespace

int main(int argc, char** argv) try {
  const Network town = make_town(6);
  const std::vector<int> learned =
      learned_routes(napgnn::Reasoner::load(argc > 1 ? argv[1] : "runs/routes"), town);
  std::vector<int> before = learned;
  std::vector<double> minutes = route_minutes(town, before);
  const int relaxations = repair(town, before, minutes);

  std::vector<double> shortest(num_vertices(town));
  dijkstra_shortest_paths(town, kDepot,
                          boost::weight_map(get(&Road::minutes, town)).distance_map(shortest.data()));
  minutes = route_minutes(town, before);
  size_t kept = 0;
  size_t exact = 0;
  for (size_t crossing = 0; crossing < before.size(); ++crossing) {
    kept += before[crossing] == learned[crossing] ? 1 : 0;
    exact += std::abs(minutes[crossing] - shortest[crossing]) < 1e-9 ? 1 : 0;
  }
  std::printf(
      "%zu of %zu learned pointers were right; after %d relaxations, %zu routes are as short as Dijkstra's\n",
      kept, before.size(), relaxations, exact);
  return exact == before.size() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
