#include "datasets/generators/clrs/score.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace napgnn::clrs {
namespace {

double share(int64_t part, int64_t whole) {
  return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Opens a cycle at the marked node, which then points to itself.
std::vector<float> opened(std::vector<float> cycle, float first) {
  cycle.at(static_cast<size_t>(first)) = first;
  return cycle;
}

}  // namespace

void Tally::add(std::span<const float> truth, std::span<const float> predicted) {
  if (predicted.size() != truth.size()) {
    fail("score", "the prediction has ", predicted.size(), " values; expected ", truth.size());
  }
  for (size_t i = 0; i < truth.size(); ++i) {
    if (type_ != ProbeType::kScalar && truth[i] == kIgnored) continue;
    const double error = static_cast<double>(predicted[i]) - truth[i];
    ++cells_;
    right_ += error == 0;
    squared_error_ += error * error;
    true_ones_ += truth[i] == 1;
    predicted_ones_ += predicted[i] == 1;
    shared_ones_ += truth[i] == 1 && predicted[i] == 1;
  }
}

double Tally::metric() const {
  if (type_ == ProbeType::kScalar) return squared_error_ / static_cast<double>(std::max<int64_t>(cells_, 1));
  if (type_ != ProbeType::kMask) return accuracy();
  const double precision = share(shared_ones_, predicted_ones_);
  const double recall = share(shared_ones_, true_ones_);
  return precision + recall == 0 ? 0 : 2 * precision * recall / (precision + recall);
}

Score::Score(std::vector<Probe> probes) : probes_(std::move(probes)), pools_(probes_.size()) {}

void Score::pool(size_t probe, size_t index, std::span<const float> truth, std::span<const float> predicted) {
  if (index == pools_[probe].size()) pools_[probe].push_back({Tally(probes_[probe].type)});
  pools_[probe][index].tally.add(truth, predicted);
  ++pools_[probe][index].samples;
}

void Score::add(const Sample& truth, const Prediction& predicted) {
  if (predicted.size() != probes_.size()) {
    fail("score", "the prediction has ", predicted.size(), " probes; expected ", probes_.size());
  }
  for (size_t i = 0; i < probes_.size(); ++i) {
    if (probes_[i].stage != Stage::kOutput && predicted[i].empty()) continue;
    if (predicted[i].size() != truth.values[i].size()) {
      fail("score", "'", probes_[i].name, "' has ", predicted[i].size(), " values; expected ",
           truth.values[i].size());
    }
  }
  for (size_t i = 0; i < probes_.size(); ++i) {
    const Probe& probe = probes_[i];
    if (probe.stage == Stage::kInput || predicted[i].empty()) continue;
    if (probe.stage == Stage::kHint) {
      const int64_t cells = truth.cells(probe);
      for (int64_t t = 1; t < truth.length; ++t) {
        pool(i, t - 1, truth.frame(i, t), std::span(predicted[i]).subspan(t * cells, cells));
      }
    } else if (probe.type == ProbeType::kPermutationPointer &&
               find_probe(probes_, probe.name + "_mask") == int64_t(i + 1)) {
      pool(i, 0, opened(truth.values[i], truth.values[i + 1][0]), opened(predicted[i], predicted[i + 1][0]));
      ++i;
    } else {
      pool(i, 0, truth.values[i], predicted[i]);
    }
  }
}

std::vector<NamedScore> Score::scores(Stage stage) const {
  std::vector<NamedScore> named;
  for (size_t i = 0; i < probes_.size(); ++i) {
    if (probes_[i].stage != stage || pools_[i].empty()) continue;
    double sum = 0;
    double weight = 0;
    for (const Pool& pooled : pools_[i]) {
      sum += pooled.tally.metric() * static_cast<double>(pooled.samples);
      weight += static_cast<double>(pooled.samples);
    }
    named.push_back({probes_[i].name, sum / weight});
  }
  return named;
}

std::vector<NamedScore> Score::outputs() const { return scores(Stage::kOutput); }

std::vector<NamedScore> Score::hints() const { return scores(Stage::kHint); }

double Score::overall() const {
  const std::vector<NamedScore> named = outputs();
  if (named.empty()) fail("score", "no sample was added");
  double sum = 0;
  for (const NamedScore& score : named) sum += score.value;
  return sum / static_cast<double>(named.size());
}

}  // namespace napgnn::clrs
