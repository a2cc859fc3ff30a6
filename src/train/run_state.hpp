#pragma once

#include <cmath>
#include <vector>

#include "nn/parameters.hpp"

namespace napgnn {

/// A row of metrics.csv.
struct EpochRecord {
  int64_t step = 0;  ///< Updates so far.
  double rate = 0;   ///< That of the last update.
  double loss = 0;   ///< The mean over the epoch's updates.
  double val = NAN;
  double train = NAN;  ///< The mean of Task::batch_score().
};

/// How far a run has come. With the weights and Adam's moments, it is all that resuming needs.
struct RunState {
  int64_t step = 0;
  double first_loss = NAN;
  double last_loss = NAN;
  double epoch_loss_sum = 0;
  std::vector<EpochRecord> epochs;
  int64_t best_epoch = 0;  ///< From 1; 0 before the first validation.
  double epoch_score_sum = 0;
  double best_val_loss = NAN;
};

/// A run's tensors, named.
struct RunTensors {
  std::vector<Parameter> weights;
  std::vector<Parameter> best_weights;  ///< Those of the best epoch, under the same names.
  std::vector<Parameter> moments;
};

}  // namespace napgnn
