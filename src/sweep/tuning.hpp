#pragma once

#include "sweep/runner.hpp"

namespace napgnn {

struct TuningRequest {
  Options given;  ///< These stay as they are.
  double seconds = 0;
  std::filesystem::path folder;
  SweepControl control;  ///< Its progress is in seconds.
};

struct Tuned {
  std::filesystem::path checkpoint;  ///< Of the best run, which has taken all its steps.
  Options changed;                   ///< Its options that are not the defaults.
  int64_t trials = 0;
  double val = NAN, default_val = NAN;
};

/// Successive halving on validation scores: many drawn settings get a ninth of the steps, the best of them a
/// third, and the best of those all. Each rung has a third of the time that the defaults leave. No trial is
/// tested. Trials that have ended are kept in the folder, with their time. Nothing if it was stopped.
std::optional<Tuned> tune(const Kind& kind, const MakeTask& make_task, Backend& backend,
                          const TuningRequest& request);

}  // namespace napgnn
