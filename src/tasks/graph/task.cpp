#include "tasks/graph/task.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "datasets/load/data_options.hpp"
#include "models/graph/inference.hpp"
#include "tasks/graph/batches.hpp"
#include "tasks/graph/importance.hpp"
#include "tasks/network_options.hpp"
#include "train/calibration.hpp"
#include "train/run_report.hpp"

namespace napgnn {
namespace {

/// Over the nodes of these graphs, whose edges are prepared.
float mean_log_degree(const Dataset& data, const std::vector<int64_t>& graphs) {
  std::vector<int64_t> degrees(data.num_nodes());
  for (const int32_t node : data.dst) ++degrees[node];
  double sum = 0;
  double count = 0;
  for (const int64_t graph : graphs) {
    for (int64_t node = data.node_offsets[graph]; node < data.node_offsets[graph + 1]; ++node, ++count)
      sum += std::log1p(degrees[node]);
  }
  return sum > 0 ? static_cast<float>(sum / count) : 1;
}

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

/// Sets to 0 what the edges' two marks of direction add to a message. At a random start that drowns the
/// senders' rows, which costs accuracy wherever the direction says little.
void start_undirected(const Parameters& parameters) {
  for (const Parameter& parameter : parameters.list()) {
    if (parameter.section != Section::kEdgeInput || parameter.name.ends_with(".table")) continue;
    const int64_t width = parameter.value.cols();
    std::vector<float> values = parameter.value.to_host();
    for (auto end = values.end(); end != values.begin(); end -= width)
      std::fill(end - (parameter.is_vector ? width : std::min<int64_t>(2, width)), end, 0);
    parameter.value.assign(values);
  }
}

/// For each node its degree without loops, or for each graph its size, on a scale of 0, 1, 2, 3-4, 5-8 ...
std::vector<uint8_t> size_groups(const Dataset& data, Level level) {
  std::vector<uint64_t> sizes(level == Level::kNode ? data.num_nodes() : data.num_graphs());
  if (level == Level::kNode) {
    for (int64_t e = 0; e < data.num_edges(); ++e) sizes[data.dst[e]] += data.src[e] == data.dst[e] ? 0 : 1;
  } else {
    for (size_t g = 0; g < sizes.size(); ++g) sizes[g] = data.node_offsets[g + 1] - data.node_offsets[g];
  }
  std::vector<uint8_t> groups(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) groups[i] = sizes[i] == 0 ? 0 : std::bit_width(sizes[i] - 1) + 1;
  return groups;
}

class GraphTask final : public Task {
 public:
  GraphTask(Backend& backend, RunPlan plan, const EarlierModel* earlier, const Notify& notify)
      : options_(plan.options),
        parts_(plan.parts),
        model_(backend, graph_network(plan, earlier), plan.encoding, options_.seed),
        graphs_(std::move(plan.data), model_.encoding(), notify),
        fingerprint_(graphs_.fingerprint()),
        scorer_(model_, graphs_, options_.batch_size, scores_by_layers()),
        batches_(model_, graphs_, scorer_, parts_[kTrain], options_),
        metric_(&choose_metric(options_.metric, model_.encoding())),
        seen_(std::move(plan.seen)),
        outdated_(std::move(plan.outdated)),
        table_(std::move(plan.table)) {
    if (!parts_[kVal].rows.empty() && std::isnan(metric_->score(scorer_.truth(parts_[kVal])))) {
      const std::string cause = metric_->name + " needs both classes among the validation labels";
      if (options_.metric != "auto") fail(graphs_.source(), cause, "; use --metric accuracy");
      table_.push_back({"metric", cause + ", so the metric is accuracy", true});
      metric_ = &choose_metric("accuracy", model_.encoding());
    }
    options_.metric = metric_->name;
    table_.push_back(describe_network(options_));
    if (options_.block == "plain")
      table_.back().text +=
          concat(", in plain blocks with norm ", options_.norm, " and skip ", options_.skip);
    if (model_.encoding().direction_inputs) start_undirected(model_.network().parameters());
    // Otherwise the first epochs go to learning how rare a class is.
    if (calibrates())
      rescale_head(model_.network().parameters(), 1, prior_logits(scorer_.truth(parts_[kTrain])));
  }

  const TrainOptions& options() const override { return options_; }

  Config config() const override {
    Options values = to_options(options_);
    for (const auto& [name, value] : model_.encoding().data_settings) {
      const Option* const option = find_option(data_options(), name);
      if (option != nullptr && !option->has(Option::kOfReader)) values[name] = option->checked(value);
    }
    values["plan_version"] = std::to_string(model_.encoding().edges.plan_version);
    return {values, &GraphOptions::table(), 2};
  }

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
    return metric_->score(scorer_.outcomes(parts_[part], part == kVal));
  }

  Validation validate() override {
    if (!has_validation()) return {};
    const Outcomes task = scorer_.truth({});
    const bool picks_threshold =
        calibrates() && metric_->needs_threshold && (task.answer == Answer::kLabels || task.width == 2);
    if (!picks_threshold && scorer_.can_tally()) {
      const DeviceTally tally = scorer_.tally(parts_[kVal], metric_->statistic);
      return {metric_->of_tally(tally, task), calibrates() ? tally.cross_entropy / tally.cells : NAN};
    }
    Outcomes outcomes = scorer_.outcomes(parts_[kVal], true);
    outcomes.threshold = picks_threshold ? choose_threshold(outcomes) : 0.5;
    return {metric_->score(outcomes), calibrates() ? log_loss(outcomes) : NAN};
  }

  void calibrate() override {
    if (!calibrates() || !has_validation()) return;
    Outcomes outcomes = scorer_.outcomes(parts_[kVal], true);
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
    const Outcomes all = scorer_.outcomes(parts_[kTest], false);
    const int64_t target_width = model_.encoding().target_width();
    Breakdown result = {model_.encoding().level == Level::kNode ? "node degree" : "graph size"};
    const std::vector<uint8_t> groups = size_groups(graphs_.inputs.data(), model_.encoding().level);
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
    return {{"metrics", all_metrics(scorer_.outcomes(parts_[kTest], false), model_.encoding())}};
  }

  std::string report_sections(int64_t passes) override {
    constexpr int64_t kRepeats = 3;
    constexpr int64_t kLeastPasses = 45;
    const Part part = !parts_[kTest].rows.empty() ? kTest : has_validation() ? kVal : kTrain;
    const std::string errors =
        classification_sections(scorer_.outcomes(parts_[part], false), model_.encoding(), kPartNames[part]);
    if (kRepeats * std::ssize(input_pieces(model_.encoding(), graphs_.inputs.data())) >
            std::max(passes, kLeastPasses) ||
        is_large(model_, graphs_.inputs, options_.batch_size) || options_.fanout > 0)
      return errors + section_html("What the model relies on",
                                   "This would take long beside the training; napgnn explain finds it.");
    const Shuffles shuffles = {kRepeats, options_.batch_size};
    return errors + importance_html(column_importance(model_, graphs_, parts_[part], *metric_, shuffles),
                                    metric_->name, kPartNames[part]);
  }

 private:
  bool scores_by_layers() const {
    const NetworkConfig& config = model_.network().config();
    return options_.fanout > 0 &&
           (model_.backend().device_bytes() == 0 || is_large(model_, graphs_.inputs, options_.batch_size) ||
            checked_aggregator(config.aggregator, config.block).holds_edge_rows);
  }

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
  LabelledGraphs graphs_;
  uint64_t fingerprint_;
  GraphScorer scorer_;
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
