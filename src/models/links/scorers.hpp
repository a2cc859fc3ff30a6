#pragma once

// What gives pairs of nodes a score: a model, or a heuristic.

#include "models/graph/graph_model.hpp"
#include "models/links/link_graph.hpp"

namespace napgnn {

class LinkScorer {
 public:
  virtual ~LinkScorer() = default;

  virtual std::vector<float> scores(std::span<const Link> pairs) = 0;

  /// Makes `rows` [sources, the graph's candidates for the relation].
  virtual void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) = 0;
};

/// The model and the graph must outlive it. `nodes` are the rows that the decoder reads. If they are absent,
/// it runs the network for them. Throws if one is not finite.
std::unique_ptr<LinkScorer> model_scorer(const GraphModel& model, const LinkGraph& graph, Tensor nodes = {});

/// Calls visit(a source, its row of score_all(), which it may change) for each in turn. It never holds more
/// than a block of the rows.
void for_each_score_row(LinkScorer& scorer, const LinkGraph& graph, std::span<const int32_t> sources,
                        int32_t relation, const std::function<void(int32_t, std::span<float>)>& visit);

/// Sets the scores of the links' targets to -infinity, which takes them out of any ranking.
void strike_out(std::span<const Link> links, const std::vector<int32_t>& candidates, std::span<float> row);

/// The places of the k highest scores, the highest first, and of equal ones the earliest.
std::vector<int32_t> highest(std::span<const float> row, int64_t k);

/// Calls found(link, score) for the k best new links of each source in turn, the best first.
void recommend(LinkScorer& scorer, const LinkGraph& graph, std::span<const int32_t> sources, int32_t relation,
               int64_t k, const std::function<void(const Link&, float)>& found);

}  // namespace napgnn
