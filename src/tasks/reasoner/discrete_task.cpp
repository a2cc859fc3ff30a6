#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "reasoning/discrete/network.hpp"
#include "tasks/reasoner/task.hpp"

namespace napgnn {
namespace {

using reasoning::discrete::Example;

ReasonerOptions discrete_defaults(const ReasoningSource& source, const ReasonerOptions&) {
  ReasonerOptions options = {{.aggregator = "max", .dim = 64, .optimizer = "adam", .lr = 0.01, .epochs = 0}};
  options.mode = "sparse";
  options.hints = "none";
  options.steps = 600 * source.num_algorithms();
  options.val_every = 100 * source.num_algorithms();
  options.val_samples = 200;
  return options;
}

std::vector<Example> traced_examples(const AlgorithmData& data, uint64_t seed) {
  constexpr int64_t kBatches = 40;
  constexpr int64_t kBatchSize = 50;
  reasoning::discrete::ExampleSet examples(reasoning::discrete::declaration_of(data.signature().name));
  uint64_t count = 0;
  for (int64_t index = 0; index < kBatches; ++index) {
    for (const Sample& sample : data.batch(index, kBatchSize)) {
      constexpr int64_t kMostNodes = 256;
      if (sample.num_nodes > kMostNodes) {
        fail_usage("a discrete model is traced on graphs of at most ", kMostNodes, " nodes, and one has ",
                   sample.num_nodes, "; it then runs at any size");
      }
      examples.add(data.signature().probes, sample, random_word(seed, count++));
    }
  }
  return examples.finish();
}

/// So few examples are distinct that every step takes them all.
class DiscreteTask final : public ReasoningTask {
 public:
  DiscreteTask(Backend& backend, const ReasoningSource& source, ReasonerOptions options)
      : ReasoningTask(source, std::move(options)),
        model_(backend, options_.model_config(), signatures(), options_.seed) {
    for (const auto& one : data_) examples_.push_back(traced_examples(*one, options_.seed));
  }

  void load_batch(int64_t) override {}

  Tensor loss(int64_t step) override {
    return share_.index == 0 ? model_.loss(algorithm_of(step), examples_[algorithm_of(step)]) : Tensor();
  }

  /// A few small graphs are soon all right, while a rare example is still wrong.
  Validation validate() override {
    double sum = 0;
    for (size_t i = 0; i < data_.size(); ++i) sum += model_.loss(i, examples_[i]).to_host()[0];
    return {score(kVal).value_or(NAN), sum};
  }

  PlanTable plan() const override {
    size_t count = 0;
    for (const std::vector<Example>& of_one : examples_) count += of_one.size();
    return {{"model", concat("discrete, from the ", count, " distinct examples in its traces")}};
  }

  Json details() override {
    Json results = ReasoningTask::details();
    for (size_t i = 0; i < data_.size(); ++i) {
      const reasoning::discrete::Table table = model_.table(i);
      std::set<int> seen;
      int64_t wrong = 0;
      for (const Example& example : examples_[i]) {
        wrong += reasoning::explains(table, example) ? 0 : 1;
        for (const Example::Candidate& candidate : example.candidates) seen.insert(candidate.pair);
      }
      results["tables"].push_back({{"algorithm", data_[i]->signature().name},
                                   {"rules_seen", seen.size()},
                                   {"examples", examples_[i].size()},
                                   {"examples_wrong", wrong}});
    }
    return results;
  }

 private:
  const reasoning::Model& model() const override { return model_; }

  reasoning::DiscreteReasoner model_;
  std::vector<std::vector<Example>> examples_;
};

}  // namespace

const ReasonerFamily& discrete_family() {
  static const ReasonerFamily family = {
      discrete_defaults,
      {"aggregator", "heads", "bias_init", "epsilon", "hints", "hint_feedback", "teacher_forcing",
       "triplet_features", "loops", "loops_per_node", "average", "batch_size"},
      [](Backend& backend, const ReasoningSource& source, ReasonerOptions options,
         const TensorFile*) -> std::unique_ptr<Task> {
        return std::make_unique<DiscreteTask>(backend, source, std::move(options));
      }};
  return family;
}

}  // namespace napgnn
