#include <unordered_map>

#include "datasets/graph/types.hpp"
#include "models/links/heuristics.hpp"

namespace napgnn {
namespace {

class RelatedLinks final : public LinkScorer {
 public:
  explicit RelatedLinks(const LinkGraph& graph)
      : graph_(graph),
        types_(find_types(graph.data().edge_columns)),
        directions_(graph.links().directed ? find_directions(graph.data()) : nullptr),
        relations_(link_relations(graph.data(), graph.links())) {
    const Dataset& data = graph.data();
    for (int64_t first = 0, end = 0; first < data.num_edges(); first = end) {
      std::map<int64_t, int64_t> edge_of_kind;
      for (; end < data.num_edges() && data.src[end] == data.src[first] && data.dst[end] == data.dst[first];
           ++end)
        edge_of_kind[kind(end)] = end;
      if (data.src[first] == data.dst[first]) continue;
      for (const auto& [given, edge] : edge_of_kind) {
        ++pairs_[given];
        for (const auto& [other, other_edge] : edge_of_kind) {
          if (other == given || relations_[other_edge] == kNoRelation) continue;
          // The receiver is the link's source, so an edge along the file is the link seen from its target.
          const bool is_reverse = directions_ != nullptr && directions_->numbers[other_edge] > 0;
          ++pairs_with_[key(given, relations_[other_edge] + (is_reverse ? graph.num_relations() : 0))];
        }
      }
    }
  }

  std::vector<float> scores(std::span<const Link> pairs) override {
    std::vector<float> all;
    for (const Link& pair : pairs) {
      float& best = all.emplace_back();
      const std::span<const int32_t> senders = graph_.senders(pair.source);
      const auto found = std::equal_range(senders.begin(), senders.end(), pair.target);
      for (const int32_t& sender : std::span(found.first, found.second))
        best = std::max(best, log_odds(&sender - graph_.data().src.data(), pair.relation));
    }
    return all;
  }

  void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) override {
    const std::vector<int32_t>& candidates = graph_.candidates(relation);
    rows.assign(sources.size() * candidates.size(), 0);
    for (size_t i = 0; i < sources.size(); ++i) {
      for (const int32_t& sender : graph_.senders(sources[i])) {
        const int64_t place = place_among(candidates, sender);
        if (place < 0) continue;
        float& best = rows[i * candidates.size() + place];
        best = std::max(best, log_odds(&sender - graph_.data().src.data(), relation));
      }
    }
  }

 private:
  /// A prepared edge's type and direction.
  int64_t kind(int64_t edge) const {
    return 2 * int64_t{types_ == nullptr ? 0 : types_->codes[edge] + 1} +
           (directions_ != nullptr && directions_->numbers[edge] > 0 ? 1 : 0);
  }
  int64_t key(int64_t given, int32_t relation) const {
    return given * 2 * graph_.num_relations() +
           (directions_ == nullptr ? relation % graph_.num_relations() : relation);
  }

  float log_odds(int64_t edge, int32_t relation) const {
    constexpr float kDoubt = 5;  // Pairs without the relation that are assumed, so that a few prove little.
    const auto with = pairs_with_.find(key(kind(edge), relation));
    if (with == pairs_with_.end() || graph_.data().src[edge] == graph_.data().dst[edge]) return 0;
    return std::log1p(with->second / (pairs_.at(kind(edge)) - with->second + kDoubt));
  }

  const LinkGraph& graph_;
  const Column* types_;
  const Column* directions_;
  std::vector<int32_t> relations_;
  std::unordered_map<int64_t, float> pairs_, pairs_with_;
};

}  // namespace

Prior related_links() {
  const auto applies = [](const LinkGraph& graph) {
    const Column* const types = find_types(graph.data().edge_columns);
    return (types != nullptr && types->categories.size() > 1) ||
           (graph.links().directed && !graph.links().is_bipartite());
  };
  return {"related_links", applies, [](const LinkGraph& graph) -> std::unique_ptr<LinkScorer> {
            return std::make_unique<RelatedLinks>(graph);
          }};
}

}  // namespace napgnn
