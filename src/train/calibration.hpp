#pragma once

// Making a classifier's probabilities believable, and its decisions useful, from validation data.

#include "train/metrics.hpp"

namespace napgnn {

/// The calibrated logit of column c is scale * logit + biases[c].
struct Calibration {
  double scale = 1;
  std::vector<double> biases;
};

/// Temperature scaling with a bias for each class or label, fitted by likelihood. The epoch that ranks best
/// is often one whose probabilities are still far off. The scale is positive, so each ranking of rows stays.
Calibration fit_calibration(const Outcomes& validation);

/// For two classes or many labels. Where one answer is rare, one half would predict it too seldom, so this
/// gives the threshold with the best macro-F1 among those that predict it between half and twice as often as
/// it occurs.
double choose_threshold(const Outcomes& validation);

/// The logits that give each class or label its share of the targets.
std::vector<double> prior_logits(const Outcomes& training);

}  // namespace napgnn
