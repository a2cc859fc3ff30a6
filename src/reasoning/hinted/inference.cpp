#include "reasoning/hinted/inference.hpp"

namespace napgnn::reasoning {
namespace {

void take_true_steps(Rollout& rollout) {
  const int64_t most = steps_of(*rollout.whole().samples().front());
  while (rollout.drop_finished()) {
    rollout.step();
    if (rollout.reads_hints() && rollout.steps() < most) rollout.feed_back(rollout.hint_logits());
  }
}

/// Calls values_of(probe, logits) for each output, which gives a list for each sample of the rollout, and
/// puts those back in the order of `samples`.
template <class ValuesOf>
std::vector<Answer> read_outputs(const Rollout& rollout, const std::vector<Tensor>& logits,
                                 std::span<const Sample> samples, const ValuesOf& values_of) {
  std::vector<Answer> answers(samples.size(), Answer(logits.size()));
  for (size_t i = 0; i < logits.size(); ++i) {
    if (!logits[i]) continue;
    const Probe& probe = rollout.probes()[i];
    const bool permutes = probe.type == ProbeType::kPermutationPointer;
    auto values =
        values_of(probe, permutes ? sinkhorn(rollout.whole(), logits[i], kDecoderRounds) : logits[i]);
    for (size_t b = 0; b < samples.size(); ++b)
      answers[rollout.whole().samples()[b] - samples.data()][i] = std::move(values[b]);
  }
  return answers;
}

std::vector<Answer> read_cells(const Rollout& rollout, const std::vector<Tensor>& outputs,
                               std::span<const Sample> samples) {
  constexpr int kSharpeningRounds = 50;
  return read_outputs(rollout, outputs, samples, [&](const Probe& probe, const Tensor& logits) {
    const bool permutes = probe.type == ProbeType::kPermutationPointer;
    return rollout.whole().hardened(probe,
                                    permutes ? sinkhorn(rollout.whole(), logits, kSharpeningRounds) : logits);
  });
}

}  // namespace

std::vector<Answer> output_logits(const HintedReasoner& model, size_t algorithm,
                                  std::span<const Sample> samples) {
  Rollout rollout(model, algorithm, samples, false);
  take_true_steps(rollout);
  return read_outputs(rollout, rollout.output_logits(), samples,
                      [&](const Probe& probe, const Tensor& logits) {
                        const std::vector<float> all = logits.to_host();
                        std::vector<std::vector<float>> parts;
                        auto next = all.begin();
                        for (const Sample* sample : rollout.whole().samples()) {
                          parts.emplace_back(next, next + SampleBatch::elements(probe, *sample));
                          next += std::ssize(parts.back());
                        }
                        return parts;
                      });
}

std::vector<Answer> HintedReasoner::predict(const Signature& data, std::span<const Sample> samples) const {
  Rollout rollout(*this, trained_on(data), samples, false);
  take_true_steps(rollout);
  return read_cells(rollout, rollout.output_logits(), samples);
}

bool Settling::settled_by(Answer hints) {
  constexpr int kQuietSteps = 2;  // A single step may change nothing but a number, such as a distance.
  bool has_marks = false;
  bool marks_changed = false;
  int64_t moves = 0;
  for (size_t i = 0; i < before_.size(); ++i) {
    if (hints[i].empty()) continue;
    if (probes_[i].type == ProbeType::kMask || probes_[i].type == ProbeType::kCategorical) {
      has_marks = true;
      marks_changed |= hints[i] != before_[i];
    }
    for (size_t cell = 0; is_pointer(probes_[i]) && cell < hints[i].size(); ++cell)
      moves += hints[i][cell] != before_[i][cell];
  }
  quiet_steps_ = has_marks && !marks_changed ? quiet_steps_ + 1 : 0;
  const bool converging = moves > 0 && moves < moves_;
  moves_ = moves;
  before_ = std::move(hints);
  return quiet_steps_ >= kQuietSteps && !converging;
}

namespace {

class HintedRun final : public SteppedRun {
 public:
  HintedRun(const HintedReasoner& model, size_t algorithm, Sample first)
      : SteppedRun(model.algorithms()[algorithm].probes, std::move(first)),
        rollout_(model, algorithm, {&sample(), 1}, false),
        settling_(probes()),
        hints_(probes().size()),
        predicts_hints_(model.config().hints != "none") {}

  void step() override {
    rollout_.step();
    const std::vector<Tensor> logits = rollout_.hint_logits();
    for (size_t i = 0; i < logits.size(); ++i) {
      if (logits[i]) hints_[i] = std::move(rollout_.running().hardened(probes()[i], logits[i]).front());
    }
    settled_ = settling_.settled_by(hints_);
    rollout_.feed_back(logits);
  }

  int64_t steps() const override { return rollout_.steps(); }
  bool settled() const override { return settled_; }
  std::vector<float> hidden() const override { return rollout_.hidden().to_host(); }
  Answer hints() const override { return hints_; }

  std::optional<int64_t> most_steps() const override {
    constexpr int64_t kStepsPerNode = 3;  // Those of a depth-first search.
    constexpr int64_t kMostSteps = 1000;
    if (!predicts_hints_) return std::nullopt;
    return std::min(kMostSteps, kStepsPerNode * sample().num_nodes);
  }

 private:
  Answer decode() const override {
    return std::move(read_cells(rollout_, rollout_.outputs_so_far(), {&sample(), 1}).front());
  }

  void replace(size_t probe) override {
    hints_[probe].clear();
    rollout_.replace(probe, sample().values[probe]);
    settling_ = Settling(probes());
    settled_ = false;
  }

  Rollout rollout_;
  Settling settling_;
  Answer hints_;
  bool predicts_hints_;
  bool settled_ = false;
};

}  // namespace

std::unique_ptr<SteppedRun> HintedReasoner::start(size_t algorithm, Problem problem) const {
  return std::make_unique<HintedRun>(*this, algorithm, std::move(problem.sample));
}

}  // namespace napgnn::reasoning
