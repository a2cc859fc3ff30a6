#include "datasets/generators/toy.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/names.hpp"
#include "core/random.hpp"

namespace napgnn {
namespace {

/// One undirected graph from `draws` pairs of ends, without the loops and repeats among them.
template <class DrawEnd>
Dataset simple_graph(int64_t num_nodes, int64_t draws, const DrawEnd& draw_end) {
  std::set<std::pair<int32_t, int32_t>> pairs;
  for (int64_t i = 0; i < draws; ++i) {
    const auto first = static_cast<int32_t>(draw_end());
    const auto second = static_cast<int32_t>(draw_end());
    if (first != second) pairs.insert(std::minmax(first, second));
  }
  Dataset data = {.node_offsets = {0, num_nodes}, .edge_offsets = {0, std::ssize(pairs)}, .directed = false};
  for (const auto& [first, second] : pairs) {
    data.src.push_back(first);
    data.dst.push_back(second);
  }
  return data;
}

std::vector<int32_t> random_codes(Random& random, int64_t count, int64_t categories) {
  std::vector<int32_t> codes(count);
  for (int32_t& code : codes) code = static_cast<int32_t>(random.below(categories));
  return codes;
}

void add_random_columns(Dataset& data, Random& random) {
  constexpr int64_t kFeatures = 50;
  constexpr int64_t kClasses = 121;
  std::vector<float> features(data.num_nodes() * kFeatures);
  for (float& feature : features) feature = static_cast<float>(random.normal());
  std::vector<std::string> names(kClasses);
  for (int64_t i = 0; i < kClasses; ++i) names[i] = std::to_string(i);
  data.node_columns = {
      Column::of_numbers("x", Role::kFeature, kFeatures, features),
      Column::of_codes("y", Role::kLabel, names, random_codes(random, data.num_nodes(), kClasses))};
}

}  // namespace

Dataset vote_graph() {
  constexpr int64_t kNodes = 4000;
  const std::vector<std::string> team_names = {"east", "north", "south", "west"};
  const std::vector<std::string> colour_names = {"blue", "green", "orange", "purple", "red"};
  Random random(1);
  Dataset data = simple_graph(kNodes, 16 * kNodes, [&] { return random.below(kNodes); });
  const std::vector<int32_t> teams = random_codes(random, kNodes, std::ssize(team_names));
  const std::vector<int32_t> colours = random_codes(random, kNodes, std::ssize(colour_names));

  std::vector<std::vector<int>> votes(kNodes, std::vector<int>(colour_names.size()));
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (teams[data.src[e]] != teams[data.dst[e]]) continue;
    ++votes[data.src[e]][colours[data.dst[e]]];
    ++votes[data.dst[e]][colours[data.src[e]]];
  }
  std::vector<int32_t> labels(kNodes);
  for (int64_t node = 0; node < kNodes; ++node) {
    std::vector<int>& seen = votes[node];
    ++seen[colours[node]];
    const auto top = std::max_element(seen.begin(), seen.end());
    labels[node] = std::count(seen.begin(), seen.end(), *top) > 1 ? kMissingCode
                                                                  : static_cast<int32_t>(top - seen.begin());
  }
  data.node_columns = {Column::of_codes("team", Role::kFeature, team_names, teams),
                       Column::of_codes("colour", Role::kFeature, colour_names, colours),
                       Column::of_codes("y", Role::kLabel, colour_names, labels)};
  return data;
}

Dataset power_law_graph() {
  constexpr int64_t kNodes = 2400;
  Random random(2);
  std::vector<double> cumulative(kNodes);
  for (int64_t rank = 0; rank < kNodes; ++rank)
    cumulative[rank] = std::pow(static_cast<double>(rank + 1), -0.55);
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  std::vector<int32_t> node_of_rank(kNodes);
  std::iota(node_of_rank.begin(), node_of_rank.end(), 0);
  random.shuffle(node_of_rank);
  Dataset data = simple_graph(kNodes, 34000, [&] {
    const double mark = random.uniform() * cumulative.back();
    return node_of_rank[std::lower_bound(cumulative.begin(), cumulative.end(), mark) - cumulative.begin()];
  });

  add_random_columns(data, random);
  return data;
}

Dataset uniform_graph() {
  Random random(3);
  Dataset data = simple_graph(2400, 33000, [&] { return random.below(2400); });
  add_random_columns(data, random);
  return data;
}

Dataset small_graphs() {
  Random random(4);
  Dataset data = {.directed = false};
  for (int graph = 0; graph < 128; ++graph) {
    const int64_t nodes = 10 + random.below(31);
    const Dataset one =
        simple_graph(nodes, 2 * nodes, [&] { return data.num_nodes() + random.below(nodes); });
    data.src.insert(data.src.end(), one.src.begin(), one.src.end());
    data.dst.insert(data.dst.end(), one.dst.begin(), one.dst.end());
    data.node_offsets.push_back(data.num_nodes() + nodes);
    data.edge_offsets.push_back(data.num_edges());
  }
  add_random_columns(data, random);
  return data;
}

Dataset toy_dataset(std::string_view name) {
  struct Toy {
    std::string_view name;
    Dataset (*make)();
  };
  static constexpr Toy kToys[] = {{"vote", vote_graph},
                                  {"power-law", power_law_graph},
                                  {"uniform", uniform_graph},
                                  {"small-graphs", small_graphs}};
  return find_named(kToys, "toy graph", name).make();
}

}  // namespace napgnn
