#include "models/reasoner/reasoner_file.hpp"
#include "reasoning/witness/network.hpp"
#include "tasks/reasoner/task.hpp"

namespace napgnn {
namespace {

using reasoning::Reading;
using reasoning::WitnessReasoner;

ReasonerOptions witness_defaults(const ReasoningSource& source, const ReasonerOptions&) {
  ReasonerOptions options = {{.aggregator = "max",
                              .dim = 32,
                              .lr = 0.008,
                              .weight_decay = 0.1,
                              .schedule = "cosine",
                              .warmup = 0.02,
                              .clip = 1,
                              .epochs = 0,
                              .batch_size = 8,
                              .average = 0.2}};
  options.processor = "witness";
  options.hints = "none";
  options.steps = 8000 * source.num_algorithms();
  options.val_every = 1000 * source.num_algorithms();
  options.val_samples = 256;
  return options;
}

/// Batches of each size that the data has, with enough samples for a steady mean.
std::vector<Sample> first_samples(const AlgorithmData& data) {
  constexpr int64_t kBatches = 20;
  constexpr int64_t kBatchSize = 16;
  std::vector<Sample> samples;
  for (int64_t index = 0; index < kBatches; ++index) {
    for (Sample& sample : data.batch(index, kBatchSize)) samples.push_back(std::move(sample));
  }
  return samples;
}

/// A sample of four nodes costs a sixteenth of one of 16 nodes, and has few cells to learn from. So where all
/// are that small, --batch-size stands for as many pairs as it has at 16 nodes.
int64_t batch_factor(std::span<const Sample> samples) {
  constexpr int64_t kUsualPairs = 256;
  int64_t most = 1;
  for (const Sample& sample : samples) most = std::max(most, sample.num_edges());
  return std::max<int64_t>(1, kUsualPairs / most);
}

class WitnessTask final : public ReasoningTask {
 public:
  WitnessTask(Backend& backend, const ReasoningSource& source, ReasonerOptions options,
              const TensorFile* init)
      : ReasoningTask(source, std::move(options)) {
    if (options_.patience > 0 && options_.average > 0)
      fail_usage("--patience needs --average 0, since the mean of the last steps is kept, and not the best");
    const std::unique_ptr<reasoning::Model> start = init != nullptr ? load_reasoner(backend, *init) : nullptr;
    std::vector<Reading> readings;
    for (const auto& one : data_) {
      const std::vector<Sample> samples = first_samples(*one);
      batch_sizes_.push_back(options_.batch_size * batch_factor(samples));
      Reading& reading = readings.emplace_back(choose_reading(one->signature(), samples));
      if (start) keep_reading(dynamic_cast<const WitnessReasoner&>(*start), one->signature(), reading);
      if (options_.loops_per_node >= 0) reading.loops_per_node = options_.loops_per_node;
    }
    model_ = std::make_unique<WitnessReasoner>(backend, options_.model_config(), signatures(),
                                               std::move(readings), options_.seed);
  }

  void load_batch(int64_t step) override {
    batch_ = data_[algorithm_of(step)]->batch(turn_of(step), batch_sizes_[algorithm_of(step)]);
    // A larger input will take more loops than any in training, over which the state would drift. So every
    // other step starts from a state that has had many, with no gradient.
    constexpr int64_t kMostHeadStarts = 5;
    const std::span<const Sample> own = share_.of(std::span(batch_));
    head_start_ = {};
    if (own.empty() || model_->readings()[algorithm_of(step)].loops_per_node == 0 || turn_of(step) % 2 == 0)
      return;
    const int64_t most = kMostHeadStarts * model_->loops_for(algorithm_of(step), own.front().num_nodes);
    head_start_ = model_->state_after(algorithm_of(step), own,
                                      Random(options_.seed, Stream::kBatches, step).below(most));
  }

  Tensor loss(int64_t step) override {
    const std::span<const Sample> own = share_.of(std::span(batch_));
    if (own.empty()) return {};
    // A model that never knows its last loop learns to hold its answer.
    const int64_t most = model_->loops_for(algorithm_of(step), own.front().num_nodes);
    const int64_t least = (most + 1) / 2;
    const int64_t loops = least + Random(options_.seed, Stream::kDropout, step).below(most - least + 1);
    return model_->loss(algorithm_of(step), own, loops, batch_, head_start_);
  }

  PlanTable plan() const override {
    return {{"model",
             concat("witness, of width ", options_.dim, ", with ", options_.loops, " loops and no hints")}};
  }

 private:
  /// Trained weights expect their inputs scaled as before.
  static void keep_reading(const WitnessReasoner& start, const reasoning::Signature& data, Reading& reading) {
    for (size_t i = 0; i < start.algorithms().size(); ++i) {
      const reasoning::Signature& known = start.algorithms()[i];
      if (known.name == data.name && same_probes(known.probes, data.probes)) reading = start.readings()[i];
    }
  }

  const reasoning::Model& model() const override { return *model_; }

  std::unique_ptr<WitnessReasoner> model_;
  std::vector<int64_t> batch_sizes_;
  std::vector<Sample> batch_;
  Tensor head_start_;
};

}  // namespace

const ReasonerFamily& witness_family() {
  static const ReasonerFamily family = {
      witness_defaults,
      {"aggregator", "heads", "bias_init", "epsilon", "hints", "hint_feedback", "teacher_forcing",
       "triplet_features"},
      [](Backend& backend, const ReasoningSource& source, ReasonerOptions options,
         const TensorFile* init) -> std::unique_ptr<Task> {
        return std::make_unique<WitnessTask>(backend, source, std::move(options), init);
      }};
  return family;
}

}  // namespace napgnn
