#include "core/fail.hpp"
#include "datasets/generators/salsa/salsa.hpp"

namespace napgnn::salsa {

Score::Score(const std::vector<Probe>& probes) {
  const auto is_output = [](const Probe& probe) { return probe.stage == Stage::kOutput; };
  const auto outputs = std::count_if(probes.begin(), probes.end(), is_output);
  if (outputs != 1)
    fail("score", "there are ", outputs, " outputs; node and graph accuracy need exactly one");
  output_ = std::find_if(probes.begin(), probes.end(), is_output) - probes.begin();
  type_ = probes[output_].type;
}

void Score::add(const Sample& truth, const clrs::Prediction& predicted) {
  const std::vector<float>& answer = truth.values[output_];
  const std::vector<float>& guess = predicted.at(output_);
  clrs::Tally tally(type_);
  tally.add(answer, guess);
  const auto rounds_to = [](float value, float right) { return std::nearbyint(value) == right; };
  ++graphs_;
  right_graphs_ += type_ == ProbeType::kScalar
                       ? std::equal(guess.begin(), guess.end(), answer.begin(), rounds_to)
                       : tally.accuracy() == 1;
  accuracy_sum_ += tally.accuracy();
  // SALSA-CLRS's F1 is 0 where nothing is positive, and that of CLRS-30 is 1.
  const bool no_positives = type_ == ProbeType::kMask && std::count(answer.begin(), answer.end(), 1.F) == 0;
  metric_sum_ += no_positives ? 0 : tally.metric();
}

std::vector<clrs::NamedScore> Score::metrics() const {
  if (graphs_ == 0) fail("score", "no sample was added");
  const auto graphs = static_cast<double>(graphs_);
  std::vector<clrs::NamedScore> named;
  if (type_ == ProbeType::kScalar) {
    named.push_back({"mse", metric_sum_ / graphs});
  } else {
    named.push_back({"node_accuracy", accuracy_sum_ / graphs});
  }
  if (type_ == ProbeType::kMask) named.push_back({"node_f1", metric_sum_ / graphs});
  named.push_back({"graph_accuracy", static_cast<double>(right_graphs_) / graphs});
  return named;
}

}  // namespace napgnn::salsa
