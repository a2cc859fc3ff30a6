#include "models/links/heuristics.hpp"

namespace napgnn {
namespace {

/// The sum over the common neighbours of a function of their degree. It is summed in double precision and
/// then rounded, so that equal sums tie.
class NeighborIndex final : public LinkScorer {
 public:
  NeighborIndex(const LinkGraph& graph, double (*of_degree)(double)) : graph_(graph), term_(of_degree) {}

  std::vector<float> scores(std::span<const Link> pairs) override {
    std::vector<float> all;
    std::vector<int32_t> common;
    for (const Link& pair : pairs) {
      graph_.common_neighbors(pair, common);
      double sum = 0;
      for (const int32_t node : common) sum += term(node);
      all.push_back(static_cast<float>(sum));
    }
    return all;
  }

  void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) override {
    rows.clear();
    for (const int32_t source : sources) {
      std::vector<double> sums(graph_.data().num_nodes());
      graph_.for_each_two_hops(source, [&](int32_t middle, int32_t last) { sums[last] += term(middle); });
      for (const int32_t node : graph_.candidates(relation)) rows.push_back(static_cast<float>(sums[node]));
    }
  }

 private:
  /// Only a node paired with itself has a common neighbour of degree 1.
  double term(int32_t node) const { return term_(std::max(2, graph_.degree(node))); }

  const LinkGraph& graph_;
  double (*term_)(double);
};

/// How many links of the relation the target has.
class Popularity final : public LinkScorer {
 public:
  explicit Popularity(const LinkGraph& graph) : graph_(graph) {}

  std::vector<float> scores(std::span<const Link> pairs) override {
    std::vector<float> all;
    for (const Link& pair : pairs) all.push_back(score(pair));
    return all;
  }

  void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) override {
    std::vector<float> row;
    for (const int32_t node : graph_.candidates(relation)) row.push_back(score({0, node, relation}));
    rows.clear();
    for (size_t i = 0; i < sources.size(); ++i) rows.insert(rows.end(), row.begin(), row.end());
  }

 private:
  float score(const Link& pair) const {
    const Link back = pair.reversed(graph_.num_relations());
    return static_cast<float>(graph_.known().from(back.source, back.relation).size());
  }

  const LinkGraph& graph_;
};

}  // namespace

std::vector<Heuristic> heuristics(const LinkGraph& graph) {
  std::vector<Heuristic> all;
  if (!graph.links().is_bipartite()) {
    all.push_back(
        {"common_neighbors", std::make_unique<NeighborIndex>(graph, [](double /*degree*/) { return 1.; })});
    all.push_back({"adamic_adar", std::make_unique<NeighborIndex>(
                                      graph, [](double degree) { return 1 / std::log(degree); })});
    all.push_back({"resource_allocation",
                   std::make_unique<NeighborIndex>(graph, [](double degree) { return 1 / degree; })});
  }
  all.push_back({"popularity", std::make_unique<Popularity>(graph)});
  for (const Prior& prior : priors()) {
    if (prior.applies(graph)) all.push_back({prior.name, prior.make(graph)});
  }
  return all;
}

const std::array<Prior, LinkDecoder::kPriors>& priors() {
  static const std::array table = {word_similarity(), related_links()};
  return table;
}

}  // namespace napgnn
