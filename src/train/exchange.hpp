#pragma once

// What the ranks of a data-parallel run tell one another.

#include "train/run_state.hpp"
#include "train/task.hpp"

namespace napgnn {

/// What is summed over the ranks in a step, beside the gradients.
struct StepTotals {
  float loss = 0;
  float score = 0;
  float stop_requests = 0;
};

/// Gives each parameter the sum of the ranks' gradients, or none if no rank has one.
StepTotals sum_step(Ranks& ranks, const Parameters& parameters, StepTotals own);

double from_leader(Ranks& ranks, double value);

/// Throws on every rank unless all have the same data, options, step and weights.
void check_ranks_agree(Ranks& ranks, const Task& task, const RunState& state);

}  // namespace napgnn
