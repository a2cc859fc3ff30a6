#include "tasks/sequence/task.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/sequences/sequences.hpp"
#include "model_file/weights.hpp"
#include "models/sequence/sequence_model.hpp"
#include "ops/loss.hpp"
#include "ops/slicing.hpp"
#include "tasks/network_options.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

constexpr const char* kSequenceModelKind = "sequence model";
constexpr int64_t kStepsPerEpoch = 100;
// Held-out sequences come from the same stream as the training ones, from further on than any run reaches.
constexpr int64_t kFirstVal = int64_t{1} << 60;
constexpr int64_t kFirstTest = int64_t{1} << 61;

struct SequenceOptions : TrainOptions {
  int64_t length = 128;
  int64_t vocabulary = 0;
  int64_t data_bias = 0;

  static const OptionFields<SequenceOptions>& fields() {
    using O = SequenceOptions;
    static const OptionFields<O> all =
        OptionFields<O>()
            .inherit(TrainOptions::fields())
            .add("Sequences",
                 {{&O::length, {"length", "Tokens in a training sequence", 0, {1}}},
                  {&O::vocabulary, {"vocabulary", "Kinds of token; 0 for the task's own"}},
                  {&O::data_bias,
                   {"data_bias", "Rounds that add token 64, or if negative remove it", 0, {-1e9}}}});
    return all;
  }
};

SequenceOptions paper_recipe(const Options& given) {
  SequenceOptions options;
  options.dim = 128;
  options.layers = 2;
  options.bias_init = 0;
  options.init_scale = 0.02;
  options.optimizer = "adam";
  options.adam_epsilon = 1e-7;
  options.lr = 0.0002187;  // 0.3^7
  options.schedule = "linear";
  options.epochs = 32;
  if (with_options(options, given).aggregator == "bert") {
    options.warmup = 0.1;
    options.clip = 1;
    options.clip_each = true;
  }
  return with_options(options, given);
}

double accuracy(const std::vector<int32_t>& answers, const std::vector<int32_t>& targets) {
  int64_t right = 0;
  for (size_t i = 0; i < answers.size(); ++i) right += answers[i] == targets[i] ? 1 : 0;
  return static_cast<double>(right) / static_cast<double>(targets.size());
}

NetworkConfig sequence_network(const SequenceOptions& options, const SequenceTask& task) {
  NetworkConfig config = network_config(options);
  config.block.mean_log_degree = std::log(static_cast<float>(task.length + 1));
  return config;
}

class TokenTask final : public Task {
 public:
  TokenTask(Backend& backend, const std::string& name, SequenceOptions options)
      : options_(std::move(options)),
        generator_(name, {options_.length, options_.vocabulary, options_.data_bias}),
        model_(backend, sequence_network(options_, generator_.task()), generator_.task(), options_.seed) {}

  const TrainOptions& options() const override { return options_; }
  Config config() const override {
    static const OptionTable table = SequenceOptions::fields().table();
    return {to_options(options_), &table};
  }
  const Parameters& parameters() const override { return model_.network().parameters(); }
  int64_t steps_per_epoch() const override { return kStepsPerEpoch; }

  void load_batch(int64_t step) override {
    const int64_t count = share_.size(options_.batch_size);
    own_share_ = static_cast<double>(count) / static_cast<double>(options_.batch_size);
    if (count == 0) return;
    sequences_ =
        generator_.draw(options_.seed, step * options_.batch_size + share_.first(options_.batch_size), count,
                        options_.length);
    batch_ = model_.batch(sequences_, options_.dropout == 0);
    const std::vector<float> targets(sequences_.targets.begin(), sequences_.targets.end());
    targets_ = Tensor(model_.backend(), std::ssize(targets), 1, targets);
  }

  Tensor loss(int64_t step) override {
    if (!batch_) return {};
    Pass pass = {DropoutSource(static_cast<float>(options_.dropout), options_.seed,
                               step * share_.count + share_.index)};
    logits_ = model_.logits(*batch_, pass);
    const auto share = static_cast<float>(own_share_);
    if (pass.penalty)
      pass.penalty = weighted_sum(pass.penalty, Tensor::filled(model_.backend(), 1, 1, share));
    return pass.with_penalty(
        napgnn::loss(Loss::kCrossEntropy, logits_, targets_, share / static_cast<float>(targets_.rows())));
  }

  double batch_score() override {
    return batch_ ? own_share_ * accuracy(model_.answers(logits_, options_.length), sequences_.targets) : 0;
  }

  std::string metric_name() const override { return "accuracy"; }
  bool higher_is_better() const override { return true; }

  std::optional<double> score(Part part) override {
    if (part == kTrain) return std::nullopt;  // The loop has it from batch_score().
    std::optional<Sequences>& held_out = held_out_[part];
    if (!held_out) {
      held_out =
          generator_.draw(options_.seed, part == kVal ? kFirstVal : kFirstTest, sequences::kValSequences,
                          part == kVal ? generator_.task().val_length : options_.length);
    }
    return accuracy(answers(*held_out), held_out->targets);
  }

  Breakdown breakdown() override { return by_case(); }

  uint64_t fingerprint() const override { return Hash().add(generator_.task().name).value(); }

  std::map<std::string, std::string> describe_model() const override {
    return {{"kind", kSequenceModelKind}, {"task", generator_.rule().name}};
  }

  std::vector<Section> outdated_sections(const TensorFile& init) const override {
    if (init.text("task") == generator_.rule().name) return {};
    return {Section::kHead};
  }

  PlanTable plan() const override { return {describe_network(options_)}; }

  Json details() override {
    const Breakdown cases = by_case();
    Json results = Json::object();
    for (size_t i = 0; i < cases.groups.size(); ++i) results["case_" + cases.groups[i]] = cases.scores[i];
    return results;
  }

 private:
  Breakdown by_case() const {
    const std::vector<std::string>& cases = generator_.task().cases;
    if (cases.empty()) return {};
    const Sequences balanced =
        generator_.draw_balanced(options_.seed, kFirstTest, sequences::kValSequences, options_.length);
    return {"case", cases, sequences::accuracy_by_case(balanced, answers(balanced))};
  }

  std::vector<int32_t> answers(const Sequences& all) const {
    std::vector<int32_t> found;
    for (int64_t first = 0; first < all.count(); first += options_.batch_size) {
      const int64_t count = std::min(options_.batch_size, all.count() - first);
      const auto tokens = all.tokens.begin() + first * all.length;
      const Sequences part = {.length = all.length,
                              .tokens = {tokens, tokens + count * all.length},
                              .cases = std::vector<int32_t>(count)};
      Pass pass;
      const std::vector<int32_t> best =
          model_.answers(model_.logits(model_.batch(part, true), pass), all.length);
      if (best.empty()) throw Diverged("the model's outputs are not finite");
      found.insert(found.end(), best.begin(), best.end());
    }
    return found;
  }

  SequenceOptions options_;
  sequences::TaskGenerator generator_;
  SequenceModel model_;
  std::array<std::optional<Sequences>, 3> held_out_;

  Sequences sequences_;
  std::optional<GraphBatch> batch_;
  Tensor targets_, logits_;
  double own_share_ = 1;
};

bool is_sequence_task(const std::string& dataset) {
  return dataset == "task" || dataset.starts_with("task:");
}

std::string sequence_task_name(const std::string& dataset) {
  std::string name =
      is_sequence_task(dataset) ? parse_generator_name(dataset).value_or(GeneratorName()).member : "";
  if (name.empty()) fail_usage("name one task, such as task:mode; `napgnn info task` lists them");
  return name;
}

std::unique_ptr<Task> make_sequence_task(Backend& backend, const std::string& name, const Options& given) {
  const SequenceOptions options = paper_recipe(given);
  check_network_options(options);
  return std::make_unique<TokenTask>(backend, name, options);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): other kinds take the data out of the request.
TaskSource open_sequences(TaskRequest request) {
  return {[name = sequence_task_name(request.data.name)](Backend& backend, const Options& given) {
    return make_sequence_task(backend, name, given);
  }};
}

Json evaluate_sequence_model(ModelRequest request) {
  const TensorFile& file = request.model;
  const std::string name = sequence_task_name(request.data.name);
  if (file.text("task") != name)
    fail(file.path, "it was trained on task:", file.text("task"), ", not task:", name);
  const std::unique_ptr<Task> task =
      make_sequence_task(request.backend, name, overlay(stored_options(file), request.options));
  restore_weights(file, task->parameters().list());
  return results_of({task->metric_name(), {std::nullopt, task->score(kVal), task->score(kTest)}},
                    Json::object());
}

}  // namespace

Kind sequence_kind() {
  const OptionTable table = SequenceOptions::fields().table();
  return {
      .tasks = "sequence tasks",
      .model = kSequenceModelKind,
      .recognises = [](const DataSource& data) { return !data.in_memory() && is_sequence_task(data.name); },
      .train_options = table,
      .eval_options = having(table, Option::kForEval),
      .open = open_sequences,
      .check = [](const Options& options) { check_network_options(with_options(TrainOptions(), options)); },
      .describe =
          [](const TensorFile& model) {
            return Json{{"task", model.text("task")}};
          },
      .evaluate = evaluate_sequence_model};
}

}  // namespace napgnn
