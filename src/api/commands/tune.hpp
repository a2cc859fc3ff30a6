#pragma once

#include "api/commands/shared.hpp"
#include "tasks/training_run.hpp"

namespace napgnn {

/// The search of `train --tune`. It leaves the best run's checkpoint in `request.out`, and makes `request`
/// resume from it. Returns what to report under `tuning`, or nothing if it was stopped.
std::optional<Json> tune_for(TrainingRequest& request, DataSource data, double minutes, const Options& device,
                             const Call& call);

}  // namespace napgnn
