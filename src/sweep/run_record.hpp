#pragma once

#include "train/task.hpp"

namespace napgnn {

/// What a sweep keeps of one run. NaN is a value that does not exist.
struct RunRecord {
  Options options;         ///< Every one, as it was in force.
  std::string divergence;  ///< The cause. Empty if the run finished; otherwise there are no scores.
  std::string metric;
  bool higher_is_better = true;
  std::array<double, 3> scores = {NAN, NAN, NAN};  ///< By Part.
  uint64_t data = 0;                               ///< Task::fingerprint(), which tells splits apart.
  int64_t parameters = 0;
  int64_t best_epoch = 0;
  std::vector<double> losses, vals;  ///< An epoch each.
  Breakdown breakdown;
  Baselines baselines;

  // These alone depend on the machine.
  double step_ms = NAN;
  double seconds = NAN;
  double memory_bytes = NAN;  ///< Of the device's pool: tensors and graphs.

  bool diverged() const { return !divergence.empty(); }
};

}  // namespace napgnn
