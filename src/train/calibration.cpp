#include "train/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn {
namespace {

double logit_of(double probability) { return std::log(probability / (1 - probability)); }

/// For each column: how many rows have a target, and in how many it is the answer.
struct AnswerCounts {
  std::vector<double> known, hits;
};

/// 1 or 0, or NaN where it is missing.
double target_at(const Outcomes& outcomes, int64_t row, int64_t column) {
  if (outcomes.answer == Answer::kLabels) return outcomes.targets[row * outcomes.width + column];
  return std::lround(outcomes.targets[row]) == column ? 1 : 0;
}

AnswerCounts count_answers(const Outcomes& outcomes, int64_t stride) {
  AnswerCounts counts = {std::vector<double>(outcomes.width), std::vector<double>(outcomes.width)};
  for (int64_t row = 0; row < outcomes.rows(); row += stride) {
    for (int64_t c = 0; c < outcomes.width; ++c) {
      const double target = target_at(outcomes, row, c);
      counts.known[c] += std::isnan(target) ? 0 : 1;
      counts.hits[c] += target == 1 ? 1 : 0;
    }
  }
  return counts;
}

/// Coordinate descent on the log loss. The logits are centred, which keeps the scale and the biases apart.
class CalibrationFit {
 public:
  explicit CalibrationFit(const Outcomes& outcomes)
      : exclusive_(outcomes.answer == Answer::kClass), width_(outcomes.width), means_(width_) {
    constexpr int64_t kEnoughCells = 1 << 18;
    const int64_t stride = 1 + outcomes.rows() * width_ / kEnoughCells;
    counts_ = count_answers(outcomes, stride);
    for (int64_t row = 0; row < outcomes.rows(); row += stride) {
      for (int64_t c = 0; c < width_; ++c) {
        logits_.push_back(outcomes.outputs[row * width_ + c]);
        targets_.push_back(softened_target(outcomes, row, c));
      }
    }
    const auto rows = static_cast<double>(logits_.size()) / static_cast<double>(width_);
    for (size_t i = 0; i < logits_.size(); ++i) means_[i % width_] += logits_[i] / rows;
    for (size_t i = 0; i < logits_.size(); ++i) logits_[i] -= means_[i % width_];
    fit_.biases = means_;
  }

  Calibration solve() {
    constexpr int kRounds = 40;
    for (int round = 0; round < kRounds; ++round) {
      const double before = fit_.scale;
      step_scale();
      if (step_biases() < 1e-4 && std::abs(fit_.scale - before) < 1e-4 * before) break;
    }
    for (int64_t c = 0; c < width_; ++c) fit_.biases[c] -= fit_.scale * means_[c];
    return fit_;
  }

 private:
  /// As in Platt's method, n agreeing rows count as n + 1 of n + 2, so that no fit is certain.
  double softened_target(const Outcomes& outcomes, int64_t row, int64_t c) const {
    const double target = target_at(outcomes, row, c);
    if (!exclusive_)
      return target == 1 ? 1 - 1 / (counts_.hits[c] + 2)
                         : target + 1 / (counts_.known[c] - counts_.hits[c] + 2);
    const double own = counts_.hits[std::lround(outcomes.targets[row])];
    const double others = counts_.known[c] - own;
    return target == 1 ? 1 - (others > 0 ? 1 / (own + 2) : 0)
                       : counts_.hits[c] / std::max(1.0, others) / (own + 2);
  }

  std::vector<double> probabilities() const {
    std::vector<double> all(logits_.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = fit_.scale * logits_[i] + fit_.biases[i % width_];
    for (double* row = all.data(); row != all.data() + all.size(); row += width_) {
      const double most = *std::max_element(row, row + width_);
      double sum = 0;
      for (int64_t c = 0; c < width_; ++c)
        sum += row[c] = exclusive_ ? std::exp(row[c] - most) : 1 / (1 + std::exp(-row[c]));
      for (int64_t c = 0; exclusive_ && c < width_; ++c) row[c] /= sum;
    }
    return all;
  }

  void step_scale() {
    const std::vector<double> all = probabilities();
    const size_t group = exclusive_ ? width_ : 1;
    double slope = 0;
    double curvature = 1e-12;
    for (size_t first = 0; first < all.size(); first += group) {
      if (std::isnan(targets_[first])) continue;
      double mean = 0;
      for (size_t i = first; i < first + group; ++i) {
        slope += (all[i] - targets_[i]) * logits_[i];
        mean += all[i] * logits_[i];
        curvature += all[i] * logits_[i] * logits_[i];
      }
      curvature -= mean * mean;
    }
    const double newton = fit_.scale - slope / std::max(curvature, 1e-12);
    fit_.scale = std::clamp(std::clamp(newton, fit_.scale / 2, fit_.scale * 2), 0.01, 100.0);
  }

  /// Moves each column's mean probability to its mean target. Returns the largest step.
  double step_biases() {
    const std::vector<double> all = probabilities();
    std::vector<double> expected(width_);
    std::vector<double> observed(width_);
    for (size_t i = 0; i < all.size(); ++i) {
      if (std::isnan(targets_[i])) continue;
      expected[i % width_] += all[i] / counts_.known[i % width_];
      observed[i % width_] += targets_[i] / counts_.known[i % width_];
    }
    double largest = 0;
    for (int64_t c = 0; c < width_; ++c) {
      if (counts_.hits[c] == 0 || counts_.hits[c] == counts_.known[c]) continue;  // Nothing to go by.
      const double now = std::clamp(expected[c], 1e-9, 1 - 1e-9);
      const double step = exclusive_ ? std::log(observed[c] / now) : logit_of(observed[c]) - logit_of(now);
      fit_.biases[c] += step;
      largest = std::max(largest, std::abs(step));
    }
    return largest;
  }

  bool exclusive_;
  int64_t width_;
  std::vector<double> means_, logits_, targets_;
  AnswerCounts counts_;
  Calibration fit_;
};

}  // namespace

Calibration fit_calibration(const Outcomes& validation) {
  const AnswerCounts counts = count_answers(validation, 1);
  for (int64_t c = 0; c < validation.width; ++c) {
    if (counts.hits[c] > 0 && counts.hits[c] < counts.known[c]) return CalibrationFit(validation).solve();
  }
  return {1, std::vector<double>(validation.width)};
}

double choose_threshold(const Outcomes& validation) {
  constexpr double kRareShare = 0.3;
  if (validation.answer == Answer::kClass && validation.width != 2) return 0.5;
  Ranked cells;
  for (const Ranked& column : ranked_columns(validation))
    cells.insert(cells.end(), column.begin(), column.end());
  std::sort(cells.begin(), cells.end(), std::greater<>());
  const auto total = static_cast<double>(cells.size());
  const auto positives = static_cast<double>(
      std::count_if(cells.begin(), cells.end(), [](const auto& one) { return one.second; }));
  const double rare = std::min(positives, total - positives);
  if (rare == 0 || rare >= kRareShare * total) return 0.5;
  double best = 0;
  double margin = 0;
  double hits = 0;
  for (size_t count = 1; count < cells.size(); ++count) {
    hits += cells[count - 1].second ? 1 : 0;
    const auto flagged = static_cast<double>(count);
    const double as_rare = rare == positives ? flagged : total - flagged;
    if (cells[count - 1].first == cells[count].first || 2 * as_rare < rare || as_rare > 2 * rare) continue;
    const double rejected = total - flagged - positives + hits;
    const double macro_f1 = hits / (flagged + positives) + rejected / (2 * total - flagged - positives);
    if (macro_f1 <= best) continue;
    best = macro_f1;
    margin = (cells[count - 1].first + cells[count].first) / 2;
  }
  return std::clamp(1 / (1 + std::exp(-margin)), 1e-6, 1 - 1e-6);
}

std::vector<double> prior_logits(const Outcomes& training) {
  const AnswerCounts counts = count_answers(training, 1);
  std::vector<double> logits(training.width);
  for (int64_t c = 0; c < training.width; ++c) {
    const double share = (counts.hits[c] + 1) / (counts.known[c] + 2);
    logits[c] = training.answer == Answer::kLabels ? logit_of(share)
                                                   : std::log(share * static_cast<double>(training.width));
  }
  return logits;
}

}  // namespace napgnn
