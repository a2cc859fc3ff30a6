#pragma once

#include <functional>

#include "train/run_folder.hpp"

namespace napgnn {

/// What a run does beside training. None of it changes the result, but for the rounding of the ranks' sums.
struct RunControl {
  RunFolder* folder = nullptr;  ///< Without one, nothing is saved.
  double checkpoint_seconds = 30;
  /// Asked before each step. If it says yes, the run saves a checkpoint and returns.
  std::function<bool()> stop_requested;
  /// Called once before the first step and after each one, with the number of steps planned.
  std::function<void(const RunState&, int64_t)> on_progress;
  /// The task has taken its share. Only the first rank validates, saves and has scores.
  Ranks* ranks = nullptr;
  bool tests = true;  ///< If not, the test part is left unscored.
};

struct RunResult {
  RunState state;
  bool interrupted = false;  ///< If so, there are no scores.
  Scores scores;         ///< Those of the best validation epoch, or of the last if there is no validation.
  double step_ms = NAN;  ///< The median of forward, backward and update.
};

/// Trains the task, and leaves it with the weights of its best epoch. Throws Diverged, naming the step.
RunResult train(Task& task, const RunControl& control);

/// The rate of update `step`, from 0, of `total`.
double learning_rate(const TrainOptions& options, int64_t step, int64_t total);

}  // namespace napgnn
