#include "tasks/graph/task.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "datasets/graph/edges.hpp"
#include "models/graph/inference.hpp"
#include "tasks/fine_tuning.hpp"
#include "tasks/graph/batches.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/network_options.hpp"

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

NetworkConfig graph_network(const TrainOptions& options, const Dataset& data, const PartMembers& train) {
  NetworkConfig config = network_config(options);
  config.block.mean_log_degree = mean_log_degree(data, train.graphs);
  config.sum_scale =
      static_cast<float>(data.num_graphs()) / static_cast<float>(std::max<int64_t>(1, data.num_nodes()));
  return config;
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

GraphModel new_model(Backend& backend, const Dataset& data, Label label, const PartMembers& train,
                     const TrainOptions& options, const GraphModel* init) {
  if (train.rows.empty())
    fail(data.source, "the training part has no labelled ", level_name(label.level), "s");
  Encoding encoding = fit_encoding(data, *label.column, label.level, train.graphs, train.rows);
  encoding.directed = options.directed;
  encoding.self_loops = !options.no_self_loops;
  NetworkConfig config = graph_network(options, data, train);
  if (init != nullptr) {
    encoding = carry_encoding(init->encoding(), std::move(encoding), data, *label.column);
    config.block.mean_log_degree = init->network().config().block.mean_log_degree;
    if (init->encoding().level == Level::kGraph) config.sum_scale = init->network().config().sum_scale;
  }
  return {backend, config, std::move(encoding), static_cast<uint64_t>(options.seed)};
}

class GraphTask final : public Task {
 public:
  GraphTask(Backend& backend, Dataset data, TrainOptions options, const GraphModel* init,
            const Notify& notify)
      : options_(std::move(options)),
        parts_(split_parts(data, require_label(data), options_, notify)),
        model_(new_model(backend, data, require_label(data), parts_[kTrain], options_, init)),
        graphs_(std::move(data), model_.encoding(), notify),
        fingerprint_(graphs_.fingerprint()),
        scorer_(model_, graphs_, options_.batch_size, options_.fanout > 0),
        batches_(model_, graphs_, scorer_, parts_[kTrain], options_),
        metric_(&choose_metric(options_.metric, model_.encoding())) {
    if (!parts_[kVal].rows.empty() && std::isnan(metric_->score(scorer_.truth(parts_[kVal])))) {
      const std::string cause = metric_->name + " needs both classes among the validation labels";
      if (options_.metric != "auto") fail(graphs_.source(), cause, "; use --metric accuracy");
      notify(cause + ", so the metric is accuracy");
      metric_ = &choose_metric("accuracy", model_.encoding());
    }
    options_.metric = metric_->name;
  }

  const TrainOptions& options() const override { return options_; }
  const Parameters& parameters() const override { return model_.network().parameters(); }
  int64_t steps_per_epoch() const override { return batches_.steps_per_epoch(); }

  void take_share(WorkShare share, const Notify& notify) override {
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
      Outcomes some = {.answer = all.answer, .width = all.width, .units = all.units};
      for (size_t i = 0; i < rows.size(); ++i) {
        if (groups[rows[i]] != group) continue;
        std::copy_n(&all.outputs[i * all.width], all.width, std::back_inserter(some.outputs));
        std::copy_n(&all.targets[i * target_width], target_width, std::back_inserter(some.targets));
      }
      const int64_t most = (int64_t{1} << group) / 2;
      result.groups.push_back(group < 3 ? concat(most) : concat(most / 2 + 1, "-", most));
      result.scores.push_back(some.targets.empty() ? NAN : metric_->score(some));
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
    return metadata;
  }

  std::string summary() const override {
    return concat(options_.aggregator, " with ", options_.layers, options_.layers == 1 ? " layer" : " layers",
                  " of width ", options_.dim);
  }

 private:
  Loss loss_kind() const {
    if (model_.encoding().answer == Answer::kClass) return Loss::kCrossEntropy;
    if (model_.encoding().answer == Answer::kLabels) return Loss::kBinaryCrossEntropy;
    return metric_->name == "mae" ? Loss::kAbsoluteError : Loss::kSquaredError;
  }

  TrainOptions options_;
  Parts parts_;
  GraphModel model_;
  LabelledGraphs graphs_;
  uint64_t fingerprint_;
  GraphScorer scorer_;
  GraphBatches batches_;
  const Metric* metric_;
};

void note_inputs(const Dataset& data, const Notify& notify) {
  const auto has_features = [](const std::vector<Column>& columns) {
    return std::any_of(columns.begin(), columns.end(),
                       [](const Column& column) { return column.role == Role::kFeature; });
  };
  if (!has_features(data.node_columns)) notify("the nodes have no features, so their degree is the input");
  if (has_features(data.graph_columns)) notify("features of whole graphs are not used");
}

}  // namespace

std::unique_ptr<Task> make_graph_task(Backend& backend, Dataset data, const Settings& settings,
                                      const Notify& notify, const TensorFile* init) {
  std::optional<GraphModel> earlier;
  if (init != nullptr) conform_inputs(data, earlier.emplace(GraphModel::load(backend, *init)).encoding());
  const Label label = require_label(data);
  const TrainOptions options =
      with_settings(graph_defaults(data, label, with_settings({}, settings).fanout > 0), settings);
  check_network_options(options);
  if (options.fanout > 0 && label.level == Level::kGraph)
    fail_usage("--fanout applies only to labels of nodes");
  if (options.fanout > 0 && options.global)
    fail_usage("--global needs whole graphs, so it does not go with --fanout");
  if (backend.name() == "cpu") check_step_fits(data, label.level, options);
  prepare_edges(data, {options.directed, !options.no_self_loops}, notify);
  note_inputs(data, notify);
  return std::make_unique<GraphTask>(backend, std::move(data), options, earlier ? &*earlier : nullptr,
                                     notify);
}

}  // namespace napgnn
