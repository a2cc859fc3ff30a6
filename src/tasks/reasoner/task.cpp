#include "tasks/reasoner/task.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "cpu/cpu.hpp"
#include "datasets/load/data_options.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "reasoning/loss.hpp"
#include "reasoning/rollout.hpp"
#include "tasks/reasoner/predictions.hpp"
#include "tasks/reasoner/score.hpp"

namespace napgnn {
namespace {

/// The benchmark protocol is that of arXiv 2205.15659, and the generalist one that of arXiv 2209.11142.
ReasonerOptions protocol_options(const ReasoningSource& source, const Options& given) {
  ReasonerOptions options = {{.aggregator = "max", .dim = 128, .optimizer = "adam", .clip = 1}};
  options.epochs = 0;
  options.steps = 10000 * source.num_algorithms();
  options.val_every *= source.num_algorithms();
  const ReasonerOptions asked = with_options(options, given);
  if (asked.protocol == "benchmark") {
    options.processor = "mpnn";
    options.hint_feedback = "hard_discrete";
    options.teacher_forcing = 0.5;
    options.clip = 0;
    options.val_every = 10 * source.num_algorithms();
  }
  if (asked.mode == "dense" && source.sparse()) fail_usage("--mode dense does not apply to sparse data");
  const bool sparse = asked.mode == "sparse" || source.sparse();
  if (sparse) options.processor = "pgn";
  if (asked.processor.starts_with("gat")) {
    options.aggregator = "softmax";
    options.heads = 1;
  }
  options = with_options(options, given);
  options.mode = sparse ? "sparse" : "dense";
  if (source.is_file() && options.nodes > 0)
    fail_usage("--nodes does not apply to a file, whose samples have their size");
  if (options.family != "er" && (source.is_file() || !source.sparse()))
    fail_usage("--family applies only to salsa: data");
  return options;
}

/// The system hands out more memory than it has and kills the process later, so a hopeless size is caught
/// here.
void check_fits(const char* what, double floats, const char* advice) {
  const double bytes = floats * sizeof(float);
  if (bytes > system_memory()) {
    fail("out of memory", what, " about ", bytes_text(bytes), ", and there is ", bytes_text(system_memory()),
         "; reduce ", advice);
  }
}

reasoning::Reasoner make_model(Backend& backend, const ReasonerOptions& options, const AlgorithmList& data) {
  constexpr double kFloatsPerSquare = 5 * 32;  // Five copies of about 32 dim x dim matrices.
  const auto dim = static_cast<double>(options.dim);
  check_fits("training these weights takes", kFloatsPerSquare * dim * dim, "--dim");
  std::vector<reasoning::Signature> algorithms;
  for (const auto& one : data) algorithms.push_back(one->signature());
  return {backend,
          {options.processor, options.aggregator, options.hints, options.hint_feedback, options.dim,
           options.heads, options.triplet_features, static_cast<float>(options.epsilon),
           options.mode == "sparse"},
          algorithms,
          {static_cast<uint64_t>(options.seed), options.protocol == "generalist",
           static_cast<float>(options.bias_init)}};
}

class ReasoningTask final : public Task {
 public:
  ReasoningTask(Backend& backend, const ReasoningSource& source, ReasonerOptions options)
      : options_(std::move(options)),
        data_(source.for_training(options_)),
        model_(make_model(backend, options_, data_)) {}

  const TrainOptions& options() const override { return options_; }
  Config config() const override {
    static const OptionTable table = ReasonerOptions::fields().table();
    return {to_options(options_), &table};
  }
  const Parameters& parameters() const override { return model_.parameters(); }
  int64_t steps_per_epoch() const override { return options_.val_every; }

  void load_batch(int64_t step) override {
    batch_ = data_[step % data_.size()]->batch(step / std::ssize(data_));
    constexpr double kRowsPerNode = 16;  // That a step keeps for the backward pass; a pair has at least one.
    double rows = 0;
    for (const Sample& sample : own_samples())
      rows += reasoning::steps_of(sample) * (sample.num_edges() + kRowsPerNode * sample.num_nodes);
    check_fits("a training step takes", rows * options_.dim, "--nodes, --batch-size or --dim");
  }

  Tensor loss(int64_t step) override {
    if (own_samples().empty()) return {};
    try {
      return reasoning::training_loss(
          model_, step % data_.size(), own_samples(),
          {Random(options_.seed, Stream::kDropout, step * share_.count + share_.index),
           options_.teacher_forcing},
          batch_);
    } catch (const reasoning::NotFinite& error) {
      throw Diverged(
          concat("training diverged at step ", step + 1, ": ", error.what(), "; try a lower --lr"));
    }
  }

  std::string metric_name() const override { return metric_of(data_); }
  bool higher_is_better() const override { return metric_name() != "mse"; }

  std::optional<double> score(Part part) override {
    const std::vector<AlgorithmScore> scores = score_algorithms(model_, data_, part);
    if (part == kTest) tests_ = scores;
    return mean_score(scores);
  }

  uint64_t fingerprint() const override {
    uint64_t digest = 0;
    for (const auto& one : data_) digest = random_word(digest, one->fingerprint());
    return digest;
  }

  std::map<std::string, std::string> describe_model() const override { return describe_reasoner(model_); }

  PlanTable plan() const override {
    return {{"model", concat(options_.processor, " with ", options_.aggregator, ", of width ", options_.dim,
                             ", in ", options_.mode, " mode")}};
  }

  Json details() override {
    Json table = Json::array();
    for (const AlgorithmScore& score : tests_) table.push_back(score.row());
    return {{"mode", options_.mode}, {"tests", table}};
  }

 private:
  std::span<const Sample> own_samples() const { return share_.of(std::span(batch_)); }

  ReasonerOptions options_;
  AlgorithmList data_;
  reasoning::Reasoner model_;
  std::vector<Sample> batch_;
  std::vector<AlgorithmScore> tests_;
};

TaskSource open_algorithms(TaskRequest request) {
  if (request.data.files_read != nullptr) request.data.files_read->emplace_back(request.data.name);
  return {[source = ReasoningSource(request.data.name)](Backend& backend, const Options& given) {
    return std::make_unique<ReasoningTask>(backend, source, protocol_options(source, given));
  }};
}

}  // namespace

Kind reasoner_kind() {
  const OptionTable table = ReasonerOptions::fields().table();
  OptionTable for_eval = having(table, Option::kForEval);
  std::erase_if(for_eval, [](const Option& option) {
    return find_option(TrainOptions::fields().table(), option.name) != nullptr;
  });
  const OptionTable for_predict = {
      text_option("source", "NODE", "The name of the node to start from"),
      text_option("algorithm", "NAME", "Which to run, if the model knows several"),
      integer_option("max_steps", "Stop here if the hints have not settled (default: 3 a node, at most 1000)",
                     {1}),
      text_option("hints_out", "FILE", "A CSV file for each step's predicted hints", Option::kNamesOutput)};
  return {
      .tasks = "reasoners",
      .model = kReasonerKind,
      .recognises = is_reasoning_data,
      .train_options = table,
      .eval_options =
          grouped("Reasoners", joined({{text_option("nodes", "N[,N]", "Test at these sizes")}, for_eval})),
      .predict_options = joined({grouped("Reasoners", for_predict), data_options()}),
      .open = open_algorithms,
      .describe =
          [](const TensorFile& model) {
            return Json{{"algorithms", names_of(load_reasoner(*make_cpu_backend(1), model).algorithms())}};
          },
      .evaluate = evaluate_reasoner,
      .predict = predict_with_reasoner};
}

}  // namespace napgnn
