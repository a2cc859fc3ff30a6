#pragma once

#include <string>
#include <vector>

#include "models/graph/encoding.hpp"
#include "train/task.hpp"

namespace napgnn {

/// A model's raw outputs beside the truth, for the rows being scored.
struct Outcomes {
  Answer answer = Answer::kClass;
  int64_t width = 1;
  std::vector<float> outputs;  ///< [rows, width]: logits, or standardised numbers.
  std::vector<float> targets;  ///< [rows] class numbers, or [rows, width] with NaN where missing.
  std::vector<float> units;    ///< For numbers: [width], what a difference of 1 is in the user's units.
  int32_t positive = 1;        ///< As in Encoding.
  double threshold = 0.5;

  int64_t rows() const { return std::ssize(outputs) / width; }
};

/// Scores for "yes", each beside whether the truth is yes. But for many classes, they are logits.
using Ranked = std::vector<std::pair<double, bool>>;

/// One for each label; or of two classes, one for the positive; or one for each class against the rest.
std::vector<Ranked> ranked_columns(const Outcomes& outcomes);

/// The mean cross-entropy of classes or labels.
double log_loss(const Outcomes& outcomes);

struct Metric {
  std::string name;
  bool higher_is_better;
  bool (*applies)(Answer answer, int64_t width);
  Statistic statistic;
  /// Of `task` it reads neither the outputs nor the targets.
  double (*of_tally)(const Tally& tally, const Outcomes& task);
  bool needs_threshold = false;  ///< With a rare class, it is near 0 until one is chosen.

  /// NaN where it is undefined: ROC-AUC with one class present.
  double score(const Outcomes& outcomes) const;
};

const std::vector<Metric>& metrics();

/// The metric called `name`, or for "auto" the usual one of the task. Throws a UsageError if it does not
/// apply.
const Metric& choose_metric(const std::string& name, const Encoding& encoding);

/// Every metric that applies, and for classes the threshold and the confusion matrix: a row for each true
/// class.
Json all_metrics(const Outcomes& outcomes, const Encoding& encoding);

}  // namespace napgnn
