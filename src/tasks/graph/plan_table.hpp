#pragma once

// The table with which a graph run opens.

#include "tasks/graph/run_plan.hpp"

namespace napgnn {

/// The edges are as the file gives them.
PlanRow describe_edges(const Dataset& data, const EdgeOptions& edges);

PlanTable describe_plan(const RunPlan& plan, const PlanRow& edges);

}  // namespace napgnn
