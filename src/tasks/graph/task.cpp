#include "tasks/graph/task.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "core/notes.hpp"
#include "core/text.hpp"
#include "models/graph/inference.hpp"
#include "models/graph/structure_inputs.hpp"
#include "tasks/graph/batches.hpp"
#include "tasks/graph/importance.hpp"
#include "tasks/graph/plan_table.hpp"
#include "tasks/network_options.hpp"
#include "train/calibration.hpp"
#include "train/run_report.hpp"

namespace napgnn {
namespace {

NetworkConfig graph_network(const RunPlan& plan, const EarlierModel* earlier) {
  const Dataset& data = plan.data;
  NetworkConfig config = plan.options.network();
  config.block.mean_log_degree = mean_log_degree(data, plan.parts[kTrain].graphs);
  config.sum_scale =
      static_cast<float>(data.num_graphs()) / static_cast<float>(std::max<int64_t>(1, data.num_nodes()));
  if (earlier != nullptr) {
    const NetworkConfig& old = earlier->model.network().config();
    config.block.mean_log_degree = old.block.mean_log_degree;
    if (earlier->model.encoding().level == Level::kGraph) config.sum_scale = old.sum_scale;
  }
  return config;
}

/// Makes each output scale * output + biases[column].
void rescale_head(const Parameters& parameters, double scale, const std::vector<double>& biases) {
  for (const Parameter& parameter : parameters.list()) {
    if (parameter.section != Section::kHead) continue;
    std::vector<float> values = parameter.value.to_host();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(scale * values[i] + (parameter.is_vector ? biases[i] : 0));
    parameter.value.assign(values);
  }
}

/// For each node its degree without loops, for each edge the smaller of its ends', or for each graph its
/// size, on a scale of 0, 1, 2, 3-4, 5-8 ...
std::vector<uint8_t> size_groups(const Dataset& data, Level level) {
  std::vector<uint64_t> degrees(data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) degrees[data.dst[e]] += data.src[e] == data.dst[e] ? 0 : 1;
  const Dataset& edges = file_edges(data);
  std::vector<uint64_t> sizes(target_of(level).rows(data));
  for (size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = level == Level::kNode   ? degrees[i]
               : level == Level::kEdge ? std::min(degrees[edges.src[i]], degrees[edges.dst[i]])
                                       : data.node_offsets[i + 1] - data.node_offsets[i];
  }
  std::vector<uint8_t> groups(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) groups[i] = sizes[i] == 0 ? 0 : std::bit_width(sizes[i] - 1) + 1;
  return groups;
}

bool scores_by_layers(const GraphModel& model, const LabelledGraphs& graphs, const GraphOptions& options) {
  const NetworkConfig& config = model.network().config();
  return options.fanout > 0 &&
         (model.backend().device_bytes() == 0 || is_large(model, graphs.inputs, options.batch_size) ||
          checked_aggregator(config.aggregator, config.block).holds_edge_rows);
}

class GraphTask final : public Task {
 public:
  GraphTask(Backend& backend, RunPlan plan, const EarlierModel* earlier, const Notify& notify)
      : options_(plan.options),
        parts_(plan.parts),
        model_(backend, graph_network(plan, earlier), plan.encoding, options_.seed),
        stages_(make_stages(plan, notify)),
        fingerprint_(graphs(kTrain).fingerprint()),
        batches_(model_, graphs(kTrain), scorer(kTrain), parts_[kTrain], options_),
        metric_(&choose_metric(options_.metric, model_.encoding())),
        seen_(std::move(plan.seen)),
        outdated_(std::move(plan.outdated)),
        table_(std::move(plan.table)) {
    if (!parts_[kVal].rows.empty() && std::isnan(metric_->score(scorer(kVal).truth(parts_[kVal])))) {
      const std::string cause = metric_->name + " needs both classes among the validation labels";
      if (options_.metric != "auto") fail(graphs(kVal).source(), cause, "; use --metric accuracy");
      table_.push_back({"metric", cause + ", so the metric is accuracy", true});
      metric_ = &choose_metric("accuracy", model_.encoding());
    }
    options_.metric = metric_->name;
    table_.push_back(describe_model_of(options_));
    if (model_.encoding().direction_inputs) start_undirected(model_.network().parameters());
    // Otherwise the first epochs go to learning how rare a class is.
    if (calibrates())
      rescale_head(model_.network().parameters(), 1, prior_logits(scorer(kTrain).truth(parts_[kTrain])));
  }

  const TrainOptions& options() const override { return options_; }

  Config config() const override { return options_.config(model_.encoding()); }

  const Parameters& parameters() const override { return model_.network().parameters(); }
  int64_t steps_per_epoch() const override { return batches_.steps_per_epoch(); }

  void take_share(Shard share, const Notify& notify) override {
    Task::take_share(share, notify);
    const int64_t graphs = std::min(options_.batch_size, std::ssize(parts_[kTrain].graphs));
    if (options_.fanout > 0 || graphs >= share.count) return;
    notify(concat("a batch has only ", counted(graphs, "graph"), ", so some of the ", share.count,
                  " ranks have no work; ",
                  graphs == options_.batch_size && parts_[kTrain].graphs.size() > 1
                      ? "raise --batch-size"
                      : "--fanout divides the nodes among them"));
  }

  void load_batch(int64_t step) override { batches_.load(step, share_); }
  Tensor loss(int64_t step) override { return batches_.loss(loss_kind(), step); }

  std::string metric_name() const override { return metric_->name; }
  bool higher_is_better() const override { return metric_->higher_is_better; }

  std::optional<double> score(Part part) override {
    if (parts_[part].rows.empty()) return std::nullopt;
    return metric_->score(scorer(part).outcomes(parts_[part], part == kVal));
  }

  Validation validate() override {
    if (!has_validation()) return {};
    const Outcomes task = scorer(kVal).truth({});
    const bool picks_threshold =
        calibrates() && metric_->needs_threshold && (task.answer == Answer::kLabels || task.width == 2);
    if (!picks_threshold && scorer(kVal).can_tally()) {
      const DeviceTally tally = scorer(kVal).tally(parts_[kVal], metric_->statistic);
      return {metric_->of_tally(tally, task), calibrates() ? tally.cross_entropy / tally.cells : NAN};
    }
    Outcomes outcomes = scorer(kVal).outcomes(parts_[kVal], true);
    outcomes.threshold = picks_threshold ? choose_threshold(outcomes) : 0.5;
    return {metric_->score(outcomes), calibrates() ? log_loss(outcomes) : NAN};
  }

  void calibrate() override {
    if (!calibrates() || !has_validation()) return;
    Outcomes outcomes = scorer(kVal).outcomes(parts_[kVal], true);
    const Calibration fit = fit_calibration(outcomes);
    rescale_head(parameters(), fit.scale, fit.biases);
    for (size_t i = 0; i < outcomes.outputs.size(); ++i)
      outcomes.outputs[i] =
          static_cast<float>(fit.scale * outcomes.outputs[i] + fit.biases[i % outcomes.width]);
    model_.set_threshold(choose_threshold(outcomes));
  }

  bool has_validation() const override { return !parts_[kVal].rows.empty(); }

  Breakdown breakdown() override {
    const std::vector<int64_t>& rows = parts_[kTest].rows;
    if (rows.empty()) return {};
    const Outcomes all = scorer(kTest).outcomes(parts_[kTest], false);
    const int64_t target_width = model_.encoding().target_width();
    Breakdown result = {model_.encoding().level == Level::kGraph ? "graph size" : "node degree"};
    const std::vector<uint8_t> groups = size_groups(graphs(kTest).inputs.data(), model_.encoding().level);
    const auto range = std::minmax_element(groups.begin(), groups.end());
    for (int group = *range.first; group <= *range.second; ++group) {
      Outcomes some = {.answer = all.answer,
                       .width = all.width,
                       .units = all.units,
                       .positive = all.positive,
                       .threshold = all.threshold};
      for (size_t i = 0; i < rows.size(); ++i) {
        if (groups[rows[i]] != group) continue;
        std::copy_n(&all.outputs[i * all.width], all.width, std::back_inserter(some.outputs));
        std::copy_n(&all.targets[i * target_width], target_width, std::back_inserter(some.targets));
      }
      const int64_t most = (int64_t{1} << group) / 2;
      result.groups.push_back(group < 3 ? concat(most) : concat(most / 2 + 1, "-", most));
      result.scores.push_back(some.targets.empty() ? NAN : metric_->score(some));
      result.counts.push_back(static_cast<double>(some.rows()));
    }
    return result;
  }

  uint64_t fingerprint() const override {
    Hash hash;
    for (const PartMembers& part : parts_) hash.add(part.rows);
    for (const Part part : {kVal, kTest}) {
      if (stages_[part] != stages_[kTrain]) hash.add(std::vector{graphs(part).fingerprint()});
    }
    return random_word(fingerprint_, hash.value());
  }

  std::map<std::string, std::string> describe_model() const override {
    auto metadata = model_.describe();
    metadata["trained_on"] = std::to_string(fingerprint_);
    metadata[kSeenRowsKey] = seen_.text();
    return metadata;
  }

  std::vector<Section> outdated_sections(const TensorFile& /*init*/) const override { return outdated_; }
  PlanTable plan() const override { return table_; }

  Json details() override {
    if (parts_[kTest].rows.empty()) return Json::object();
    return {{"metrics", all_metrics(scorer(kTest).outcomes(parts_[kTest], false), model_.encoding())}};
  }

  std::string report_sections(int64_t passes) override {
    constexpr int64_t kRepeats = 3;
    constexpr int64_t kLeastPasses = 45;
    const Part part = !parts_[kTest].rows.empty() ? kTest : has_validation() ? kVal : kTrain;
    const std::string errors = classification_sections(scorer(part).outcomes(parts_[part], false),
                                                       model_.encoding(), kPartNames[part]);
    if (kRepeats * std::ssize(input_pieces(model_.encoding(), graphs(part).inputs.data())) >
            std::max(passes, kLeastPasses) ||
        is_large(model_, graphs(part).inputs, options_.batch_size) || options_.fanout > 0)
      return errors + section_html("What the model relies on",
                                   "This would take long beside the training; napgnn explain finds it.");
    const Shuffles shuffles = {kRepeats, options_.batch_size};
    return errors + importance_html(column_importance(model_, graphs(part), parts_[part], *metric_, shuffles),
                                    metric_->name, kPartNames[part]);
  }

 private:
  /// The graph that a part is scored on. Without --time all have the same.
  struct Stage {
    Stage(const GraphModel& model, Dataset data, const GraphOptions& options, const Notify& notify)
        : graphs(std::move(data), model.encoding(), notify),
          scorer(model, graphs, options.batch_size, scores_by_layers(model, graphs, options)) {}

    LabelledGraphs graphs;
    GraphScorer scorer;
  };
  using Stages = std::array<std::shared_ptr<Stage>, 3>;

  Stages make_stages(RunPlan& plan, const Notify& notify) const {
    Stages stages;
    stages.fill(std::make_shared<Stage>(model_, std::move(plan.data), options_, notify));
    for (const Part part : kParts) {
      // That later rows hold new dates, categories and nodes is no news.
      if (std::optional<Dataset>& later = plan.later[part])
        stages[part] = std::make_shared<Stage>(model_, std::move(*later), options_, or_silence({}));
    }
    return stages;
  }

  const LabelledGraphs& graphs(Part part) const { return stages_[part]->graphs; }
  GraphScorer& scorer(Part part) const { return stages_[part]->scorer; }

  bool calibrates() const {
    return model_.encoding().answer != Answer::kNumbers && model_.encoding().edges.plan_version > 1;
  }

  Loss loss_kind() const {
    if (model_.encoding().answer == Answer::kClass) return Loss::kCrossEntropy;
    if (model_.encoding().answer == Answer::kLabels) return Loss::kBinaryCrossEntropy;
    return metric_->name == "mae" ? Loss::kAbsoluteError : Loss::kSquaredError;
  }

  GraphOptions options_;
  Parts parts_;
  GraphModel model_;
  Stages stages_;
  uint64_t fingerprint_;
  GraphBatches batches_;
  const Metric* metric_;
  SeenRows seen_;
  std::vector<Section> outdated_;
  PlanTable table_;
};

}  // namespace

std::unique_ptr<Task> make_graph_task(Backend& backend, Dataset data, const Options& options,
                                      const Notify& notify, const EarlierModel* earlier) {
  return std::make_unique<GraphTask>(backend, plan_run(backend, std::move(data), options, earlier), earlier,
                                     notify);
}

}  // namespace napgnn
