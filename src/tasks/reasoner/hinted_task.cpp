#include "core/system_memory.hpp"
#include "reasoning/hinted/loss.hpp"
#include "reasoning/hinted/rollout.hpp"
#include "tasks/reasoner/task.hpp"

namespace napgnn {
namespace {

/// The benchmark protocol is that of arXiv 2205.15659, and the generalist one that of arXiv 2209.11142.
ReasonerOptions hinted_defaults(const ReasoningSource& source, const ReasonerOptions& asked) {
  ReasonerOptions options = {{.aggregator = "max", .dim = 128, .optimizer = "adam", .clip = 1, .epochs = 0}};
  options.steps = 10000 * source.num_algorithms();
  options.val_every *= source.num_algorithms();
  if (asked.protocol == "benchmark") {
    options.processor = "mpnn";
    options.hint_feedback = "hard_discrete";
    options.teacher_forcing = 0.5;
    options.clip = 0;
    options.val_every = 10 * source.num_algorithms();
  }
  if (asked.mode == "sparse" || source.sparse()) options.processor = "pgn";
  if (asked.processor.starts_with("gat")) {
    options.aggregator = "softmax";
    options.heads = 1;
  }
  return options;
}

class HintedTask final : public ReasoningTask {
 public:
  HintedTask(Backend& backend, const ReasoningSource& source, ReasonerOptions options)
      : ReasoningTask(source, std::move(options)),
        model_(backend, options_.model_config(), signatures(),
               {static_cast<uint64_t>(options_.seed), options_.protocol == "generalist",
                static_cast<float>(options_.bias_init)}) {}

  void load_batch(int64_t step) override {
    batch_ = data_[algorithm_of(step)]->batch(turn_of(step), options_.batch_size);
    constexpr double kRowsPerNode = 16;  // That a step keeps for the backward pass; a pair has at least one.
    double rows = 0;
    for (const Sample& sample : own_samples())
      rows += reasoning::steps_of(sample) * (sample.num_edges() + kRowsPerNode * sample.num_nodes);
    check_memory("a training step takes", rows * options_.dim * sizeof(float),
                 "reduce --nodes, --batch-size or --dim");
  }

  Tensor loss(int64_t step) override {
    if (own_samples().empty()) return {};
    try {
      return reasoning::training_loss(
          model_, algorithm_of(step), own_samples(),
          {Random(options_.seed, Stream::kDropout, step * share_.count + share_.index),
           options_.teacher_forcing},
          batch_);
    } catch (const reasoning::NotFinite& error) {
      throw Diverged(
          concat("training diverged at step ", step + 1, ": ", error.what(), "; try a lower --lr"));
    }
  }

  PlanTable plan() const override {
    return {{"model", concat(options_.processor, " with ", options_.aggregator, ", of width ", options_.dim,
                             ", in ", options_.mode, " mode")}};
  }

 private:
  const reasoning::Model& model() const override { return model_; }
  std::span<const Sample> own_samples() const { return share_.of(std::span(batch_)); }

  reasoning::HintedReasoner model_;
  std::vector<Sample> batch_;
};

}  // namespace

const ReasonerFamily& hinted_family() {
  static const ReasonerFamily family = {
      hinted_defaults,
      {"loops", "loops_per_node", "average"},
      [](Backend& backend, const ReasoningSource& source, ReasonerOptions options,
         const TensorFile*) -> std::unique_ptr<Task> {
        return std::make_unique<HintedTask>(backend, source, std::move(options));
      }};
  return family;
}

}  // namespace napgnn
