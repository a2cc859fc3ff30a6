#include "reasoning/model.hpp"

#include <algorithm>

#include "core/names.hpp"

namespace napgnn::reasoning {

int64_t SteppedRun::step_limit(std::optional<int64_t> asked) const {
  if (!asked) asked = most_steps();
  if (!asked) fail_usage("the model predicts no hints that could settle: give --max-steps");
  return *asked;
}

void SteppedRun::finish(std::optional<int64_t> limit, const std::function<bool()>& after_step) {
  const int64_t last = step_limit(limit);
  while (!settled() && steps() < last) {
    step();
    if (after_step && !after_step()) return;
  }
}

Answer SteppedRun::outputs() const {
  if (steps() == 0) fail_usage("a reasoner has no outputs before its first step");
  return decode();
}

std::vector<float> SteppedRun::cells(size_t probe) const {
  if (probes_[probe].stage == Stage::kOutput) return std::move(outputs()[probe]);
  if (probes_[probe].stage == Stage::kHint) {
    if (Answer predicted = hints(); !predicted[probe].empty()) return std::move(predicted[probe]);
  }
  const std::vector<float>& frames = sample_.values[probe];
  const int64_t count = sample_.cells(probes_[probe]);
  const int64_t first = std::min(steps() * count, std::ssize(frames) - count);
  return {frames.begin() + first, frames.begin() + first + count};
}

void SteppedRun::set(size_t probe, std::span<const float> cells) {
  const Probe& described = probes_[probe];
  if (described.stage == Stage::kOutput) fail_usage("'", described.name, "' is an output, and cannot be set");
  const Sample alone = {
      sample_.num_nodes, 1, sample_.offsets, sample_.neighbors, {{cells.begin(), cells.end()}}};
  check_sample("set", {described}, alone);
  sample_.values[probe] = alone.values[0];
  replace(probe);
}

Model::Model(Backend& backend, Config config, std::vector<Signature> algorithms, uint64_t seed)
    : config_(std::move(config)), algorithms_(std::move(algorithms)), parameters_(backend, seed) {
  check_config(config_, algorithms_);
}

std::string Model::prefix_of(const Signature& algorithm) const {
  return algorithms_.size() > 1 ? algorithm.name + "." : "";
}

size_t Model::choose_algorithm(const std::string& name) const {
  if (!name.empty())
    return &find_named(algorithms_, "algorithm", name.substr(name.find(':') + 1)) - algorithms_.data();
  if (algorithms_.size() > 1)
    fail_usage("the model knows ", join(names_of(algorithms_)), ": choose one with --algorithm");
  return 0;
}

size_t Model::named_like(const Signature& data) const {
  const std::vector<std::string> known = names_of(algorithms_);
  const size_t index = std::find(known.begin(), known.end(), data.name) - known.begin();
  if (index == known.size()) fail(data.name, "the model was not trained on it, but on ", join(known));
  return index;
}

size_t Model::trained_on(const Signature& data) const {
  const size_t index = named_like(data);
  if (!same_probes(algorithms_[index].probes, data.probes)) {
    fail(data.name, "the data has the probes ", join(names_of(data.probes)), "; the model was trained on ",
         join(names_of(algorithms_[index].probes)));
  }
  return index;
}

}  // namespace napgnn::reasoning
