#include "reasoning/inference.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"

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

std::vector<Answer> output_logits(const Reasoner& model, size_t algorithm, std::span<const Sample> samples) {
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

std::vector<Answer> predict(const Reasoner& model, size_t algorithm, std::span<const Sample> samples) {
  Rollout rollout(model, algorithm, samples, false);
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

SteppedRun::SteppedRun(const Reasoner& model, size_t algorithm, Sample sample)
    : sample_(std::move(sample)),
      rollout_(model, algorithm, {&sample_, 1}, false),
      settling_(rollout_.probes()),
      hints_(rollout_.probes().size()) {}

void SteppedRun::step() {
  rollout_.step();
  const std::vector<Tensor> logits = rollout_.hint_logits();
  for (size_t i = 0; i < logits.size(); ++i) {
    if (logits[i]) hints_[i] = std::move(rollout_.running().hardened(probes()[i], logits[i]).front());
  }
  settled_ = settling_.settled_by(hints_);
  rollout_.feed_back(logits);
}

Answer SteppedRun::outputs() const {
  if (steps() == 0) fail_usage("a reasoner has no outputs before its first step");
  return std::move(read_cells(rollout_, rollout_.outputs_so_far(), {&sample_, 1}).front());
}

std::vector<float> SteppedRun::cells(size_t probe) const {
  if (probes()[probe].stage == Stage::kOutput) return std::move(outputs()[probe]);
  if (!hints_[probe].empty()) return hints_[probe];
  const std::vector<float>& frames = sample_.values[probe];
  const int64_t count = sample_.cells(probes()[probe]);
  const int64_t first = std::min(steps() * count, std::ssize(frames) - count);
  return {frames.begin() + first, frames.begin() + first + count};
}

void SteppedRun::set(size_t probe, std::span<const float> cells) {
  const Probe& described = probes()[probe];
  if (described.stage == Stage::kOutput) fail_usage("'", described.name, "' is an output, and cannot be set");
  const Sample alone = {
      sample_.num_nodes, 1, sample_.offsets, sample_.neighbors, {{cells.begin(), cells.end()}}};
  check_sample("set", {described}, alone);
  sample_.values[probe] = alone.values[0];
  hints_[probe].clear();
  rollout_.replace(probe, cells);
  settling_ = Settling(probes());
  settled_ = false;
}

size_t choose_algorithm(const Reasoner& model, const std::string& name) {
  const auto& known = model.algorithms();
  if (!name.empty()) return &find_named(known, "algorithm", name.substr(name.find(':') + 1)) - known.data();
  if (known.size() > 1)
    fail_usage("the model knows ", join(names_of(known)), ": choose one with --algorithm");
  return 0;
}

}  // namespace napgnn::reasoning
