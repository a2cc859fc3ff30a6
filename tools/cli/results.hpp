#pragma once

#include "api/commands/command.hpp"

namespace napgnn::cli {

/// On standard output: one JSON object, or lines for a person.
void print_outcome(const Outcome& outcome, bool json);

/// On standard error.
void print_plan(const PlanTable& plan);

}  // namespace napgnn::cli
