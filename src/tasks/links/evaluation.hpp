#pragma once

#include "models/links/scorers.hpp"
#include "tasks/links/negatives.hpp"
#include "tasks/links/ranking.hpp"
#include "tasks/links/split.hpp"

namespace napgnn {

/// The held-out links of a split, with their negatives and the graphs that they are scored on. Nothing about
/// validation depends on the test's links.
class HeldOutLinks {
 public:
  HeldOutLinks(const LinkSplit& split, const Encoding& encoding, const GraphOptions& options,
               const Notify& notify);

  /// With `auto` settled.
  const std::string& metric() const { return metric_; }
  int64_t size(Part part) const { return std::ssize(links_[part]); }
  /// It has every node, and only earlier parts' edges.
  const LinkGraph& graph(Part part) const { return *graphs_[part]; }

  /// Every metric that applies. Against all candidates, it takes about `most_sources` of the links' sources.
  Json measure(LinkScorer& scorer, Part part, int64_t most_sources = INT64_MAX) const;

  /// `metrics` and `baselines`.
  Json test_results(LinkScorer& model) const;

  PlanRow describe() const;
  void add_to(Hash& hash) const;

 private:
  void rank_against_all(LinkScorer& scorer, Part part, int64_t most_sources, Ranking& ranking) const;
  Negatives drawn_negatives(Part part, uint64_t seed) const;

  std::string metric_, negatives_name_;
  std::array<std::vector<Link>, 3> links_;
  std::vector<KnownLinks> known_;  ///< For each part, its links and those of the parts before it.
  std::array<std::shared_ptr<const LinkGraph>, 3> graphs_;
  std::array<Negatives, 3> negatives_;
};

Json evaluate_link_model(ModelRequest request);

}  // namespace napgnn
