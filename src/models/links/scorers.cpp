#include "models/links/scorers.hpp"

#include "models/graph/inference.hpp"
#include "models/links/heuristics.hpp"
#include "ops/edges.hpp"

namespace napgnn {
namespace {

constexpr int64_t kPairsAtOnce = 1 << 15;

class ModelScorer final : public LinkScorer {
 public:
  ModelScorer(const LinkDecoder& decoder, const LinkGraph& graph, const Tensor& nodes)
      : decoder_(decoder), graph_(graph), nodes_(nodes), neighbors_(decoder.as_neighbors(nodes)) {
    const std::vector<float> weights = decoder.prior_weights().to_host();
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] != 0 && priors().at(i).applies(graph))
        priors_.emplace_back(weights[i], priors().at(i).make(graph));
    }
  }

  std::vector<float> scores(std::span<const Link> pairs) override {
    std::vector<float> all = decoded(pairs);
    for (const auto& [weight, prior] : priors_) add_scaled(prior->scores(pairs), weight, all);
    return all;
  }

  void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) override {
    decode_all(sources, relation, rows);
    for (const auto& [weight, prior] : priors_) {
      prior->score_all(sources, relation, prior_rows_);
      add_scaled(prior_rows_, weight, rows);
    }
  }

 private:
  static void add_scaled(const std::vector<float>& terms, float weight, std::vector<float>& sums) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * terms[i];
  }

  std::vector<float> decoded(std::span<const Link> pairs) const {
    std::vector<float> all;
    for (int64_t first = 0; first < std::ssize(pairs); first += kPairsAtOnce) {
      const auto some = pairs.subspan(first, std::min(kPairsAtOnce, std::ssize(pairs) - first));
      const PairBatch batch =
          graph_.pairs(some, decoder_.reads_common_neighbors()).on(nodes_.backend(), nodes_.rows());
      const std::vector<float> found = decoder_(nodes_, neighbors_, batch).to_host();
      all.insert(all.end(), found.begin(), found.end());
    }
    return all;
  }

  void decode_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) {
    const std::vector<int32_t>& candidates = graph_.candidates(relation);
    rows.resize(sources.size() * candidates.size());
    if (decoder_.is_a_product() && !rows.empty()) {
      Tensor& targets = targets_[&candidates];
      if (!targets) targets = pick_rows(nodes_, candidates);
      const Tensor queries =
          decoder_.queries(pick_rows(nodes_, sources), std::vector(sources.size(), relation));
      nodes_.backend().download(decoder_.products(queries, targets).data(), rows.size() * sizeof(float),
                                rows.data());
    }
    if (!decoder_.reads_common_neighbors()) return;
    std::vector<Link> pairs;
    std::vector<int64_t> places;
    for (size_t i = 0; i < sources.size(); ++i) {
      for (const int32_t target : decoder_.is_a_product() ? two_hops_from(sources[i]) : candidates) {
        const int64_t place = place_among(candidates, target);
        if (place < 0) continue;
        pairs.push_back({sources[i], target, relation});
        places.push_back(static_cast<int64_t>(i * candidates.size()) + place);
      }
      if (std::ssize(pairs) < kPairsAtOnce && i + 1 < sources.size()) continue;
      const std::vector<float> found = decoded(pairs);
      for (size_t pair = 0; pair < pairs.size(); ++pair) rows[places[pair]] = found[pair];
      pairs.clear();
      places.clear();
    }
  }

  const std::vector<int32_t>& two_hops_from(int32_t source) {
    reached_.clear();
    graph_.for_each_two_hops(source, [&](int32_t /*middle*/, int32_t last) { reached_.push_back(last); });
    std::ranges::sort(reached_);
    reached_.erase(std::unique(reached_.begin(), reached_.end()), reached_.end());
    return reached_;
  }

  const LinkDecoder& decoder_;
  const LinkGraph& graph_;
  Tensor nodes_, neighbors_;
  std::map<const std::vector<int32_t>*, Tensor> targets_;
  std::vector<int32_t> reached_;
  std::vector<std::pair<float, std::unique_ptr<LinkScorer>>> priors_;
  std::vector<float> prior_rows_;
};

}  // namespace

std::unique_ptr<LinkScorer> model_scorer(const GraphModel& model, const LinkGraph& graph, Tensor nodes) {
  if (!nodes) {
    const Matrix rows = embed_all(model, graph.inputs(), 1, Level::kNode);
    nodes = Tensor(model.backend(), rows.rows, rows.cols, rows.values);
  }
  return std::make_unique<ModelScorer>(model.network().link_decoder(), graph, nodes);
}

void for_each_score_row(LinkScorer& scorer, const LinkGraph& graph, std::span<const int32_t> sources,
                        int32_t relation, const std::function<void(int32_t, std::span<float>)>& visit) {
  constexpr int64_t kScoresAtOnce = 1 << 24;
  const int64_t width = std::ssize(graph.candidates(relation));
  const int64_t block = std::max<int64_t>(1, kScoresAtOnce / std::max<int64_t>(1, width));
  std::vector<float> rows;
  for (int64_t first = 0; first < std::ssize(sources); first += block) {
    const auto some = sources.subspan(first, std::min(block, std::ssize(sources) - first));
    scorer.score_all(some, relation, rows);
    for (int64_t i = 0; i < std::ssize(some); ++i) visit(some[i], std::span(rows).subspan(i * width, width));
  }
}

void strike_out(std::span<const Link> links, const std::vector<int32_t>& candidates, std::span<float> row) {
  for (const Link& link : links) {
    if (const int64_t place = place_among(candidates, link.target); place >= 0) row[place] = -INFINITY;
  }
}

std::vector<int32_t> highest(std::span<const float> row, int64_t k) {
  constexpr int64_t kRun = 64;
  const auto is_better = [&](int32_t a, int32_t b) { return row[a] != row[b] ? row[a] > row[b] : a < b; };
  std::vector<int32_t> best;  // A heap with the worst on top.
  float floor = -INFINITY;
  for (int64_t first = 0; k > 0 && first < std::ssize(row); first += kRun) {
    // Few runs hold a new best, and this test of a whole run is vectorised.
    int above = first + kRun > std::ssize(row) ? 1 : 0;
    if (above == 0) {
      for (int64_t i = 0; i < kRun; ++i) above += row[first + i] > floor ? 1 : 0;
    }
    for (auto place = static_cast<int32_t>(first);
         above > 0 && place < std::min(first + kRun, std::ssize(row)); ++place) {
      if (!(row[place] > floor)) continue;
      if (std::ssize(best) == k) {
        std::ranges::pop_heap(best, is_better);
        best.pop_back();
      }
      best.push_back(place);
      std::ranges::push_heap(best, is_better);
      if (std::ssize(best) == k) floor = row[best.front()];
    }
  }
  std::ranges::sort(best, is_better);
  return best;
}

void recommend(LinkScorer& scorer, const LinkGraph& graph, std::span<const int32_t> sources, int32_t relation,
               int64_t k, const std::function<void(const Link&, float)>& found) {
  const std::vector<int32_t>& candidates = graph.candidates(relation);
  for_each_score_row(scorer, graph, sources, relation, [&](int32_t source, std::span<float> row) {
    const Link loop = {source, source};
    strike_out({&loop, 1}, candidates, row);
    strike_out(graph.known().from(source, relation), candidates, row);
    for (const int32_t place : highest(row, k)) found({source, candidates[place], relation}, row[place]);
  });
}

}  // namespace napgnn
