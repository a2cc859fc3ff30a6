#include "suite/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/random.hpp"

namespace napgnn::test {

EdgeList random_edges(int64_t num_senders, int64_t num_receivers, int64_t num_edges, uint64_t seed) {
  EdgeList edges = {concat(num_edges, " edges from ", num_senders, " to ", num_receivers), num_senders,
                    num_receivers};
  Random random(seed);
  for (int64_t e = 0; e < num_edges; ++e) {
    edges.src.push_back(static_cast<int32_t>(random.below(num_senders - 1)));
    edges.dst.push_back(static_cast<int32_t>(random.below(num_receivers - 1)));
  }
  return edges;
}

EdgeList hub_edges(int64_t num_nodes, int64_t hub_degree, uint64_t seed) {
  EdgeList edges = random_edges(num_nodes, num_nodes, 2 * hub_degree + num_nodes, seed);
  edges.name = concat("hubs of degree ", hub_degree);
  for (int64_t e = 0; e < hub_degree; ++e) {
    edges.dst[2 * e] = 1;
    edges.src[2 * e + 1] = 2;
  }
  return edges;
}

EdgeList star_edges(int64_t num_senders) {
  EdgeList edges = {concat("star of ", num_senders), num_senders, 1, std::vector<int32_t>(num_senders),
                    std::vector<int32_t>(num_senders, 0)};
  std::iota(edges.src.begin(), edges.src.end(), 0);
  return edges;
}

EdgeList sorted_by_receiver(const EdgeList& edges) {
  std::vector<std::pair<int32_t, int32_t>> pairs(edges.size());
  for (int64_t e = 0; e < edges.size(); ++e) pairs[e] = {edges.dst[e], edges.src[e]};
  std::sort(pairs.begin(), pairs.end());
  EdgeList sorted = edges;
  sorted.name += ", sorted";
  for (int64_t e = 0; e < edges.size(); ++e) std::tie(sorted.dst[e], sorted.src[e]) = pairs[e];
  return sorted;
}

EdgeList power_law_edges(int64_t num_nodes, int64_t num_pairs) {
  Random random(2);
  EdgeList edges = {"power law", num_nodes, num_nodes, std::vector<int32_t>(num_nodes)};
  std::iota(edges.src.begin(), edges.src.end(), 0);
  edges.dst = edges.src;
  std::vector<int32_t> node_of_rank = edges.src;
  random.shuffle(node_of_rank);
  const auto draw = [&] {
    return node_of_rank[static_cast<int64_t>(static_cast<double>(num_nodes) *
                                             std::pow(random.uniform(), 1 / 0.45))];
  };
  for (int64_t pair = 0; pair < num_pairs; ++pair) {
    const int32_t one = draw();
    const int32_t other = draw();
    edges.src.insert(edges.src.end(), {one, other});
    edges.dst.insert(edges.dst.end(), {other, one});
  }
  return sorted_by_receiver(edges);
}

std::vector<EdgeList> awkward_graphs() {
  return {{"no nodes"},
          {"no edges", 3, 3},
          random_edges(9, 14, 70, 1),
          sorted_by_receiver(random_edges(5, 5, 150, 2)),
          hub_edges(40, 1100, 3),
          sorted_by_receiver(random_edges(300, 300, 1300, 4))};
}

}  // namespace napgnn::test
