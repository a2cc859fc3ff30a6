#include "tasks/links/task.hpp"

#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "core/notes.hpp"
#include "core/text.hpp"
#include "models/graph/inference.hpp"
#include "models/graph/structure_inputs.hpp"
#include "models/links/heuristics.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/graph/plan_table.hpp"
#include "tasks/graph/snapshots.hpp"
#include "tasks/links/batches.hpp"
#include "tasks/links/defaults.hpp"
#include "tasks/links/evaluation.hpp"
#include "tasks/network_options.hpp"

namespace napgnn {
namespace {

struct LinkPlan {
  LinkSplit split;
  Dataset
      training;  ///< All that training sees: the edges that carry its messages, prepared, and their nodes.
  std::vector<Link> links;  ///< The training links, in that graph.
  GraphOptions options;
  Encoding encoding;
};

void check_link_options(const GraphOptions& options) {
  check_network_options(options);
  if (options.one_way)
    fail_usage("--one-way does not apply to links; --directed tells a link from its reverse");
  if (options.walk_steps > 0)
    fail_usage("--walk-steps does not apply to links, since the walks would take the links to be found");
  if (options.candidates > 0 && options.decoder != "dot") fail_usage("--candidates needs --decoder dot");
  if (options.head != "linear") fail_usage("--head does not apply to links; --decoder does");
  if (options.unseen) fail_usage("--unseen needs a model that has been trained");
}

LinkPlan plan_links(const Backend& backend, Dataset data, const Options& given) {
  const GraphOptions asked = with_options(GraphOptions(), given);
  const LinkEncoding links = choose_links(data, asked);
  LinkPlan plan = {split_links(std::move(data), links, asked, nullptr)};
  if (plan.split.links_of(kTrain).empty()) fail(plan.split.data.source, "the training part has no links");
  Snapshot early = snapshot_for(plan.split.data, Level::kPair, plan.split.parts, kTrain);
  LinkSplit training = {std::move(early.data), links, std::move(early.rows)};
  plan.links = training.links_of(kTrain);
  forget_unused_categories(plan.training = std::move(training.data));

  GraphOptions& options = plan.options =
      with_options(link_defaults(plan.training, links, std::ssize(plan.links), asked, given), given);
  check_link_options(options);
  if (options.negatives != "drawn" && options.negatives != "all")
    options.negatives = std::filesystem::absolute(options.negatives).lexically_normal();
  const Aggregator& aggregator = checked_aggregator(options.aggregator, options.network().block);
  const EdgeOptions edges = {.flow = links.directed ? Flow::kBothWays : Flow::kUndirected,
                             .self_loops = !options.no_self_loops,
                             .keeps_file_edges = true};
  const bool tells_direction = links.directed && aggregator.takes_edge_inputs;
  if (backend.name() == "cpu") check_step_fits(plan.training, Level::kPair, options, tells_direction);
  prepare_edges(plan.training, edges);
  plan.encoding = fit_encoding(plan.training, edges, {0}, {}, {.learned_rows = options.learned_rows});
  plan.encoding.links = links;
  plan.encoding.direction_inputs = tells_direction;
  if (!aggregator.reads_edges) ignore_edges(plan.encoding);
  return plan;
}

NetworkConfig link_network(const LinkPlan& plan) {
  NetworkConfig config = plan.options.network();
  config.block.mean_log_degree = mean_log_degree(plan.training, {0});
  config.links = {enum_named<LinkConfig::Decoder>(LinkConfig::kDecoderNames, plan.options.decoder)};
  return config;
}

PlanRow describe_links(const LinkEncoding& links) {
  const LinkEncoding::Relation& first = links.relations[0];
  std::vector<std::string> facts = {links.directed ? "directed"
                                                   : "undirected; --directed tells a link from its reverse"};
  if (links.relations.size() == 1 && first.is_bipartite())
    facts[0] = concat("from ", first.source, " to ", first.target);
  if (!first.name.empty()) facts.insert(facts.begin(), short_list(names_of(links.relations)));
  return {"links", join(facts, ": ")};
}

class LinkTask final : public Task {
 public:
  LinkTask(Backend& backend, LinkPlan plan, const Notify& notify)
      : options_(plan.options),
        model_(backend, link_network(plan), plan.encoding, options_.seed),
        graph_(EncodedGraphs(std::move(plan.training), model_.encoding(), notify), model_.encoding().links),
        batches_(model_, graph_, plan.links, plan.split.holds_out_reverses, options_),
        // That held-out nodes are new to the model is no news.
        held_out_(plan.split, model_.encoding(), options_, or_silence({})),
        table_(describe_inputs(graph_.data(), model_.encoding())) {
    options_.metric = held_out_.metric();
    seen_.add_run(plan.split.data, model_.encoding(), plan.split.parts);
    if (model_.encoding().direction_inputs) start_undirected(parameters());
    Hash hash;
    held_out_.add_to(hash.add(plan.links));
    fingerprint_ = random_word(graph_.inputs().fingerprint(), hash.value());
    table_.insert(table_.begin(), describe_links(graph_.links()));
    table_.insert(table_.end(), plan.split.table.begin(), plan.split.table.end());
    table_.push_back({"split", concat(split_origin(plan.split.data, Level::kPair, options_), ": ",
                                      held_out_.size(kTrain), " train, ", held_out_.size(kVal), " val and ",
                                      held_out_.size(kTest), " test links")});
    table_.push_back(held_out_.describe());
    table_.push_back(describe_model_of(options_));
    table_.back().text += ", and the decoder " + options_.decoder;
  }

  const TrainOptions& options() const override { return options_; }
  Config config() const override { return options_.config(model_.encoding()); }
  const Parameters& parameters() const override { return model_.network().parameters(); }
  int64_t steps_per_epoch() const override { return batches_.steps_per_epoch(); }

  void load_batch(int64_t step) override { batches_.load(step, share_); }
  Tensor loss(int64_t step) override { return batches_.loss(step); }

  std::string metric_name() const override { return held_out_.metric(); }
  bool higher_is_better() const override { return true; }
  bool has_validation() const override { return held_out_.size(kVal) > 0; }

  /// Training links have none, since they are among the messages.
  std::optional<double> score(Part part) override {
    if (part == kTrain || held_out_.size(part) == 0) return std::nullopt;
    const Json metrics = part == kTest ? (test_results_ = held_out_.test_results(*scorer(part))).at("metrics")
                                       : held_out_.measure(*scorer(part), part);
    return metrics.at(metric_name());
  }

  Validation validate() override {
    if (!has_validation()) return {};
    const Json metrics = held_out_.measure(*scorer(kVal), kVal, kMostSources);
    return {metrics.at(metric_name()), 1 - metrics.at("auc").get<double>()};
  }

  /// Training never sees the priors, so validation chooses their weights.
  void calibrate() override {
    const Tensor& in_use = model_.network().link_decoder().prior_weights();
    std::vector<float> weights(priors().size());
    for (size_t i = 0; i < weights.size() && has_validation(); ++i) {
      if (!priors().at(i).applies(held_out_.graph(kVal))) continue;
      std::pair<double, float> best = {-1, 0};
      for (const float tried : {0.F, 2.F, 4.F, 8.F, 16.F}) {
        weights[i] = tried;
        in_use.assign(weights);
        if (const double mrr = held_out_.measure(*scorer(kVal), kVal, kMostSources).at("mrr");
            mrr > best.first)
          best = {mrr, tried};
      }
      weights[i] = best.second;
    }
    in_use.assign(weights);
  }

  uint64_t fingerprint() const override { return fingerprint_; }

  std::map<std::string, std::string> describe_model() const override {
    auto metadata = model_.describe();
    metadata[kSeenRowsKey] = seen_.text();
    return metadata;
  }

  PlanTable plan() const override { return table_; }
  Json details() override { return test_results_; }
  Baselines baselines() const override {
    return test_results_.empty() ? Baselines() : test_results_.at("baselines").get<Baselines>();
  }

  std::string report_sections(int64_t /*passes*/) override {
    if (test_results_.empty()) return "";
    std::vector<Mark> marks = {{"the model", test_results_["metrics"][metric_name()]}};
    for (const auto& one : test_results_["baselines"].items()) marks.push_back({one.key(), one.value()});
    Table metrics = {{"metric", "test"}};
    for (const auto& one : test_results_["metrics"].items())
      metrics.push_back({one.key(), fixed_text(one.value(), 4)});
    return section_html("Beside the heuristics",
                        "They need no training, so a model is worth having only where it beats them.") +
           figure_html("baselines", mark_figure("test " + metric_name(), marks, false, 4)) +
           table_html(metrics);
  }

 private:
  static constexpr int64_t kMostSources = 4096;  ///< In each epoch's validation against all candidates.

  std::unique_ptr<LinkScorer> scorer(Part part) {
    const LinkGraph& graph = held_out_.graph(part);
    if (&graph != &held_out_.graph(kVal) || options_.fanout > 0 || is_large(model_, graph.inputs(), 1))
      return model_scorer(model_, graph);
    const int64_t only = 0;
    if (!validation_batch_) validation_batch_ = graph.inputs().batch(model_.backend(), {&only, 1});
    return model_scorer(model_, graph, model_.network().forward(*validation_batch_));
  }

  GraphOptions options_;
  GraphModel model_;
  LinkGraph graph_;
  LinkBatches batches_;
  HeldOutLinks held_out_;
  PlanTable table_;
  SeenRows seen_;
  uint64_t fingerprint_ = 0;
  std::optional<GraphBatch> validation_batch_;
  Json test_results_ = Json::object();
};

}  // namespace

std::unique_ptr<Task> make_link_task(Backend& backend, Dataset data, const Options& given,
                                     const Notify& notify) {
  return std::make_unique<LinkTask>(backend, plan_links(backend, std::move(data), given), notify);
}

}  // namespace napgnn
