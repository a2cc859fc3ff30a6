#pragma once

#include <string>
#include <vector>

#include "models/graph/encoding.hpp"

namespace napgnn {

/// A model's raw outputs beside the truth, for the rows being scored.
struct Outcomes {
  Answer answer = Answer::kClass;
  int64_t width = 1;
  std::vector<float> outputs;  ///< [rows, width]: logits, or standardised numbers.
  std::vector<float> targets;  ///< [rows] class numbers, or [rows, width] with NaN where missing.
  std::vector<float> units;    ///< For numbers: [width], what a difference of 1 is in the user's units.
};

struct Metric {
  std::string name;
  bool higher_is_better;
  bool (*applies)(Answer answer, int64_t width);
  double (*score)(const Outcomes& outcomes);  ///< NaN where it is undefined: ROC-AUC with one class present.
};

const std::vector<Metric>& metrics();

/// The metric called `name`, or for "auto" the usual one of the task. Throws a UsageError if it does not
/// apply.
const Metric& choose_metric(const std::string& name, const Encoding& encoding);

}  // namespace napgnn
