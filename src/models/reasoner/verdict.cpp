#include "models/reasoner/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/csv.hpp"

namespace napgnn {
namespace {

using clrs::Adjacency;
using Cells = std::span<const float>;

/// The length of each node's route from a root, by its parents, and NaN if those leave the edges, run in a
/// circle or end elsewhere. With no `source`, every node that is its own parent is a root.
std::vector<double> route_lengths(const Adjacency& graph, Cells parents, int source) {
  std::vector<double> lengths(parents.size(), NAN);
  std::vector<int> reached;
  for (int node = 0; node < graph.num_nodes(); ++node) {
    if (static_cast<int>(parents[node]) != node || (source >= 0 && node != source)) continue;
    lengths[node] = 0;
    reached.push_back(node);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    const int from = reached[next];
    for (const auto& [to, weight] : graph.from(from)) {
      if (to == from || static_cast<int>(parents[to]) != from) continue;
      lengths[to] = lengths[from] + weight;
      reached.push_back(to);
    }
  }
  return lengths;
}

/// Equal routes, summed in another order, differ in their last bits.
bool is_as_cheap(double cost, double best) { return cost <= best * (1 + 1e-12); }

Verdict with_cost(Verdict verdict, double cost, double best, const char* what) {
  verdict.figures["best_cost"] = best;
  if (!verdict.valid) return verdict;
  verdict.figures["cost"] = cost;
  verdict.text += concat("; ", what, " ", csv_number(cost),
                         verdict.correct ? ", the least possible" : ", and the best " + csv_number(best));
  return verdict;
}

/// Trees of routes from sources, one after another.
class Routes {
 public:
  enum class Cost { kRoutes, kEdges };

  Routes(const Adjacency& graph, Cost cost) : graph_(graph), cost_of_(cost) {}

  void add(Cells parents, Cells true_parents, int source) {
    const std::vector<double> lengths = route_lengths(graph_, parents, source);
    const std::vector<double> least = route_lengths(graph_, true_parents, source);
    for (int node = 0; node < graph_.num_nodes(); ++node) {
      if (std::isnan(least[node])) {
        // Floyd-Warshall marks a node that has no route with the source, and the others with the node.
        invented_ += parents[node] != true_parents[node] ? 1 : 0;
        continue;
      }
      ++reachable_;
      best_ += cost_at(node, true_parents, least);
      if (std::isnan(lengths[node])) continue;
      ++routes_;
      shortest_ += is_as_cheap(lengths[node], least[node]) ? 1 : 0;
      cost_ += cost_at(node, parents, lengths);
    }
  }

  Verdict verdict() const {
    const bool valid = routes_ == reachable_ && invented_ == 0;
    const bool of_routes = cost_of_ == Cost::kRoutes;
    Verdict verdict = {valid,
                       valid && (of_routes ? shortest_ == routes_ : is_as_cheap(cost_, best_)),
                       concat(routes_, " of ", reachable_, " routes reach the source"),
                       {{"reachable", reachable_}, {"routes", routes_}}};
    if (of_routes) verdict.figures["shortest_routes"] = static_cast<double>(shortest_);
    if (of_routes && shortest_ < routes_) verdict.text += concat(", and ", shortest_, " are shortest");
    if (invented_ > 0) verdict.text += concat("; ", invented_, " that cannot exist are claimed");
    return with_cost(verdict, cost_, best_, of_routes ? "their lengths sum to" : "the tree weighs");
  }

 private:
  double cost_at(int node, Cells parents, const std::vector<double>& lengths) const {
    const auto parent = static_cast<int>(parents[node]);
    return cost_of_ == Cost::kRoutes || parent == node ? lengths[node] : graph_.find(parent, node)->weight;
  }

  const Adjacency& graph_;
  Cost cost_of_;
  int64_t reachable_ = 0, routes_ = 0, shortest_ = 0, invented_ = 0;
  double cost_ = 0, best_ = 0;
};

Verdict depth_first_forest(const Adjacency& graph, Cells parents, Cells truth) {
  const std::vector<double> lengths = route_lengths(graph, parents, -1);
  const auto lost = std::ranges::count_if(lengths, [](double length) { return std::isnan(length); });
  if (lost > 0) return {false, false, concat(lost, " of ", lengths.size(), " nodes have no route to a root")};
  const bool same = std::ranges::equal(parents, truth);
  return {true, same, same ? "the depth-first forest" : "a forest, but not that of the search"};
}

Verdict independent_set(const Adjacency& graph, Cells members) {
  int64_t clashing = 0;
  int64_t free = 0;
  for (int node = 0; node < graph.num_nodes(); ++node) {
    const bool beside = std::ranges::any_of(
        graph.from(node), [&](const clrs::Arc& arc) { return arc.to != node && members[arc.to] == 1; });
    clashing += members[node] == 1 && beside ? 1 : 0;
    free += members[node] != 1 && !beside ? 1 : 0;
  }
  if (clashing + free == 0) return {true, true, "a maximal independent set"};
  return {false, false,
          concat(clashing, " members are next to another, and ", free, " more nodes could join")};
}

Verdict spanning_forest(const Adjacency& graph, const Sample& sample, Cells chosen, Cells truth) {
  std::vector<int> sets(graph.num_nodes());
  std::iota(sets.begin(), sets.end(), 0);
  const auto root = [&](int node) {
    while (sets[node] != node) node = sets[node] = sets[sets[node]];
    return node;
  };
  int64_t joins = 0;
  int64_t needed = 0;
  double cost = 0;
  double best = 0;
  for (int u = 0; u < graph.num_nodes(); ++u) {
    for (const auto& [v, weight] : graph.from(u)) {
      const int64_t cell = sample.entry(u, v);
      if (v <= u) continue;
      needed += truth[cell] == 1 ? 1 : 0;
      best += truth[cell] == 1 ? weight : 0;
      if (chosen[cell] != 1 || chosen[sample.entry(v, u)] != 1 || root(u) == root(v)) continue;
      sets[root(u)] = root(v);
      ++joins;
      cost += weight;
    }
  }
  const int64_t stray = std::ranges::count(chosen, 1.F) - 2 * joins;
  const bool valid = joins == needed && stray == 0;
  return with_cost({valid, valid && is_as_cheap(cost, best),
                    concat("it has ", joins, " of the ", needed, " edges of a spanning forest",
                           stray > 0 ? concat(", and marks ", stray, " other pairs") : "")},
                   cost, best, "the forest weighs");
}

Verdict topological_order(const Adjacency& graph, Cells next, int head) {
  std::vector<int> places(next.size(), -1);
  int count = 0;
  int last = head;
  for (int node = head; places[node] < 0; node = static_cast<int>(next[node])) places[last = node] = count++;
  if (count < graph.num_nodes() || static_cast<int>(next[last]) != last)
    return {false, false,
            concat("the order passes ", count, " of ", next.size(), " nodes, and does not end there")};
  int64_t backwards = 0;
  for (int u = 0; u < graph.num_nodes(); ++u) {
    for (const clrs::Arc& arc : graph.from(u)) backwards += places[arc.to] < places[u] ? 1 : 0;
  }
  return {backwards == 0, backwards == 0,
          concat("an order of all nodes, in which ", backwards, " edges lead backwards")};
}

/// Any member may stand for a component.
Verdict components(Cells labels, Cells truth) {
  int64_t astray = 0;
  for (size_t node = 0; node < labels.size(); ++node) {
    const auto label = static_cast<size_t>(labels[node]);
    astray += truth[label] != truth[node] || labels[static_cast<size_t>(truth[node])] != labels[node] ? 1 : 0;
  }
  return {astray == 0, astray == 0,
          concat(astray, " of ", labels.size(), " nodes are outside their component")};
}

Verdict only_answer(Cells cells, Cells truth) {
  int64_t counted = 0;
  int64_t wrong = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (truth[i] == kIgnored) continue;
    ++counted;
    wrong += std::nearbyint(cells[i]) != truth[i] ? 1 : 0;
  }
  return {wrong == 0, wrong == 0,
          concat(wrong, " of ", counted, " values differ from the only right answer")};
}

}  // namespace

Verdict judge(const std::string& algorithm, const Judged& on, const std::vector<Probe>& probes,
              const Sample& truth, const reasoning::Answer& answer) {
  const size_t output = std::ranges::find(probes, Stage::kOutput, &Probe::stage) - probes.begin();
  const Cells cells = answer[output];
  const Cells right = truth.values[output];
  const auto verdict = [&] {
    if (algorithm == "dfs") return depth_first_forest(on.graph, cells, right);
    if (algorithm == "fast_mis") return independent_set(on.graph, cells);
    if (algorithm == "mst_kruskal") return spanning_forest(on.graph, truth, cells, right);
    if (algorithm == "topological_sort")
      return topological_order(on.graph, cells, static_cast<int>(answer[output + 1][0]));
    if (algorithm == "strongly_connected_components") return components(cells, right);
    if (!is_pointer(probes[output])) return only_answer(cells, right);
    Routes routes(on.graph, algorithm == "mst_prim" ? Routes::Cost::kEdges : Routes::Cost::kRoutes);
    const int n = on.graph.num_nodes();
    if (on.source >= 0) routes.add(cells, right, on.source);
    for (int source = 0; on.source < 0 && source < n; ++source)
      routes.add(cells.subspan(int64_t{source} * n, n), right.subspan(int64_t{source} * n, n), source);
    return routes.verdict();
  };
  Verdict result = verdict();
  result.text.insert(0, result.correct ? "correct: "
                        : result.valid ? "valid, but not correct: "
                                       : "not valid: ");
  return result;
}

}  // namespace napgnn
