#pragma once

// What the metrics need to know about a model's outputs, so that a device can send that and keep the outputs.

#include <vector>

#include "backend/arguments.hpp"

namespace napgnn {

/// Of one class or label.
struct Decisions {
  double hits = 0, predicted = 0, actual = 0;
};

enum class Statistic { kDecisions, kRocArea, kPrecisionArea, kAbsoluteError, kSquaredError };

/// Only `cells` and the member that a Statistic names need be set.
struct Tally {
  double cells = 0;                  ///< The targets that are present.
  std::vector<Decisions> decisions;  ///< For each column.
  /// Under the curve of each label; or of two classes, of the positive one; or of each class against the
  /// rest. NaN where all the answers are alike.
  std::vector<double> areas;
  double error = 0;  ///< Summed over the cells.
};

/// A NaN target is a missing one. A label is predicted if its logit is above 0.
struct Scoring {
  Statistic statistic;
  bool of_classes;  ///< Then `targets` is [rows, 1], and otherwise like `outputs`.
  ConstView outputs, targets;
  const float* units;  ///< For the errors: what a difference of 1 counts for in each column.
  int32_t positive;    ///< Which of two classes.
};

struct DeviceTally : Tally {
  double cross_entropy = 0;  ///< Of classes or labels, summed over the cells.
  bool finite = true;        ///< Whether every output of a row that has a target is.
};

class Scorer {
 public:
  /// Waits for the device.
  virtual DeviceTally tally(const Scoring& scoring) = 0;

 protected:
  ~Scorer() = default;
};

}  // namespace napgnn
