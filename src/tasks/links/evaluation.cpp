#include "tasks/links/evaluation.hpp"

#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/graph/edge_transforms.hpp"
#include "models/links/heuristics.hpp"
#include "tasks/graph/model_data.hpp"
#include "tasks/graph/snapshots.hpp"
#include "tasks/links/defaults.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

std::shared_ptr<const LinkGraph> graph_after(const LinkSplit& split, Part part, const Encoding& encoding,
                                             const Notify& notify) {
  Dataset data = split.data;
  std::vector<bool> hidden = edges_known_by(data, Level::kPair, split.parts, part);
  hidden.flip();
  drop_edges(data, hidden);
  prepare_like(data, encoding);
  return std::make_shared<LinkGraph>(EncodedGraphs(std::move(data), encoding, notify), encoding.links);
}

std::string chosen_metric(const GraphOptions& options, const LinkEncoding& links) {
  if (options.metric == "auto")
    return links.is_bipartite() && options.negatives == "all" ? "recall_20" : "mrr";
  if (options.metric == "roc_auc") return "auc";
  if (std::ranges::count(link_metric_names(), options.metric) == 0)
    fail_usage("--metric ", options.metric, " does not apply to links; use ",
               join(link_metric_names(), " or "));
  if (needs_all_candidates(options.metric) && options.negatives != "all")
    fail_usage("--metric ", options.metric, " needs --negatives all");
  return options.metric;
}

}  // namespace

HeldOutLinks::HeldOutLinks(const LinkSplit& split, const Encoding& encoding, const GraphOptions& options,
                           const Notify& notify)
    : metric_(chosen_metric(options, encoding.links)), negatives_name_(options.negatives) {
  graphs_.fill(graph_after(split, kTrain, encoding, notify));
  std::vector<Link> so_far = links_in(graph(kTrain).data(), encoding.links);
  for (const Part part : kParts) {
    links_[part] = split.links_of(part);
    for (const Link& link : links_[part]) {
      if (!std::ranges::binary_search(graph(part).sources(link.relation), link.source) ||
          !std::ranges::binary_search(graph(part).candidates(link.relation), link.target))
        fail(split.data.source,
             "the model does not fit this data: a link joins other types of node than in training");
    }
    if (part != kTrain) so_far.insert(so_far.end(), links_[part].begin(), links_[part].end());
    known_.emplace_back(so_far, encoding.links);
  }
  if (options.val_messages && size(kVal) > 0)
    graphs_[kTest] = graph_after(split, kVal, encoding, or_silence({}));
  if (options.negatives == "all") return;
  std::optional<PairTable> table;
  if (options.negatives != "drawn")
    table.emplace(options.negatives, DataSource(), split.data, encoding, notify);
  for (const Part part : {kVal, kTest}) {
    if (links_[part].empty()) continue;
    if (table) negatives_[part] = listed_negatives(*table, part, links_[part], graph(part));
    if (table && part == kTest && negatives_[part].pairs.empty())
      fail(options.negatives, "it has no pairs for the test part");
    if (negatives_[part].pairs.empty()) negatives_[part] = drawn_negatives(part, options.seed);
  }
}

Negatives HeldOutLinks::drawn_negatives(Part part, uint64_t seed) const {
  const LinkGraph& on = graph(part);
  std::vector<bool> usable(part == kTest ? 0 : on.data().num_nodes());
  for (int32_t node = 0; node < std::ssize(usable); ++node) usable[node] = on.degree(node) > 0;
  for (size_t i = 0; !usable.empty() && i < links_[part].size(); ++i)
    usable[links_[part][i].source] = usable[links_[part][i].target] = true;
  Negatives drawn = {
      draw_negatives(on, links_[part], known_[part], usable, Random(seed, Stream::kSplit, part))};
  if (drawn.pairs.empty())
    fail(on.data().source,
         "nearly every pair of its nodes is linked, so there are no false links to rank against");
  return drawn;
}

void HeldOutLinks::rank_against_all(LinkScorer& scorer, Part part, int64_t most_sources,
                                    Ranking& ranking) const {
  const LinkGraph& on = graph(part);
  const KnownLinks wanted(links_[part], on.links());
  // A recommendation runs one way, and a triple is completed at either end.
  const int32_t relations = on.num_relations() * (on.links().directed && !on.links().is_bipartite() ? 2 : 1);
  std::vector<std::vector<int32_t>> sources(relations);
  int64_t count = 0;
  for (int32_t relation = 0; relation < relations; ++relation) {
    std::ranges::copy_if(on.sources(relation), std::back_inserter(sources[relation]),
                         [&](int32_t source) { return !wanted.from(source, relation).empty(); });
    count += std::ssize(sources[relation]);
  }
  const int64_t stride = (count - 1) / most_sources + 1;
  std::vector<float> scores;
  for (int32_t relation = 0; relation < relations; ++relation) {
    const std::vector<int32_t>& candidates = on.candidates(relation);
    std::erase_if(sources[relation], [&](int32_t /*source*/) { return --count % stride != 0; });
    for_each_score_row(scorer, on, sources[relation], relation, [&](int32_t source, std::span<float> row) {
      const std::span<const Link> own = wanted.from(source, relation);
      strike_out(known_[part - 1].from(source, relation), candidates, row);
      std::vector<bool> hits;
      for (const int32_t place : highest(row, Ranking::kListLength + 1)) {
        if (candidates[place] != source)
          hits.push_back(wanted.contains({source, candidates[place], relation}));
      }
      ranking.add_list(hits, std::ssize(own));
      scores.clear();
      for (const Link& link : own)
        scores.push_back(row[std::ranges::lower_bound(candidates, link.target) - candidates.begin()]);
      strike_out(own, candidates, row);
      for (const float score : scores) ranking.add(score, row);
    });
  }
}

Json HeldOutLinks::measure(LinkScorer& scorer, Part part, int64_t most_sources) const {
  Ranking ranking;
  const auto& [pairs, each] = negatives_[part];
  if (pairs.empty()) {
    rank_against_all(scorer, part, most_sources, ranking);
    return ranking.metrics();
  }
  const std::vector<float> positives = scorer.scores(links_[part]);
  const std::vector<float> negatives = scorer.scores(pairs);
  if (each == 0) ranking.add_shared(positives, negatives);
  for (size_t i = 0; each > 0 && i < positives.size(); ++i)
    ranking.add(positives[i], std::span(negatives).subspan(i * each, each));
  return ranking.metrics();
}

Json HeldOutLinks::test_results(LinkScorer& model) const {
  Json baselines = Json::object();
  for (const Heuristic& heuristic : heuristics(graph(kTest)))
    baselines[heuristic.name] = measure(*heuristic.scorer, kTest).at(metric_);
  return {{"metrics", measure(model, kTest)}, {"baselines", baselines}};
}

PlanRow HeldOutLinks::describe() const {
  const Negatives& last = negatives_[links_[kTest].empty() ? kVal : kTest];
  return {"ranking",
          concat(metric_, " against ",
                 last.pairs.empty() ? "all nodes that could be the link's other end, less the true ones"
                 : last.each > 0    ? concat(last.each, " pairs for each link")
                                    : concat(last.pairs.size(), " pairs that are no links"),
                 negatives_name_ == "drawn" || negatives_name_ == "all" ? "" : ", from " + negatives_name_,
                 graphs_[kTest] != graphs_[kTrain] ? "; validation links carry messages in the test" : "")};
}

void HeldOutLinks::add_to(Hash& hash) const {
  for (const Part part : {kVal, kTest}) hash.add(links_[part]).add(negatives_[part].pairs);
  hash.add(std::vector{graph(kTest).inputs().fingerprint()});
}

Json evaluate_link_model(ModelRequest request) {
  const GraphModel model = GraphModel::load(request.backend, request.model);
  const Encoding& encoding = model.encoding();
  GraphOptions options =
      with_options(GraphOptions(), overlay(stored_options(request.model), request.options));
  const SeenRows seen = is_on(request.options, "unseen") ? SeenRows() : SeenRows::of_model(request.model);
  const LinkSplit split =
      split_links(data_for_model(std::move(request.data), encoding, DataUse::kScore, request.notify),
                  encoding.links, options, &seen);
  for (const PlanRow& row : split.table) {
    if (row.warns) request.notify(concat(split.data.source, ": ", row.topic, ": ", row.text));
  }
  // A file of negatives belongs to one split of one graph.
  if (!request.options.contains("negatives") && options.negatives != "drawn" && options.negatives != "all" &&
      !split.all_seen)
    options.negatives = usual_negatives(encoding.links, options.metric);
  if (!request.options.contains("negatives") && needs_all_candidates(options.metric))
    options.negatives = "all";
  if (!request.options.contains("metric") && needs_all_candidates(options.metric) &&
      options.negatives != "all")
    options.metric = "auto";
  const HeldOutLinks held_out(split, encoding, options, request.notify);
  if (held_out.size(kVal) + held_out.size(kTest) == 0)
    fail(split.data.source, "the model was trained on all of these links, so there are none to score it on");
  Json results = {{"metric", held_out.metric()}};
  Json counts;
  for (const Part part : {kVal, kTest}) {
    if (held_out.size(part) == 0) continue;
    const std::unique_ptr<LinkScorer> scorer = model_scorer(model, held_out.graph(part));
    const Json found =
        part == kTest ? held_out.test_results(*scorer) : Json{{"metrics", held_out.measure(*scorer, part)}};
    results[kPartNames[part]] = found.at("metrics").at(held_out.metric());
    if (part == kTest) results.update(found);
    counts[kPartNames[part]] = held_out.size(part);
  }
  results["rows"] = counts;
  return results;
}

}  // namespace napgnn
