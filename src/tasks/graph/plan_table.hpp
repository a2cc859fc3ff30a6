#pragma once

// The table with which a graph run opens.

#include "tasks/graph/run_plan.hpp"

namespace napgnn {

/// The edges are as the file gives them.
PlanRow describe_edges(const Dataset& data, const EdgeOptions& edges);

/// The inputs, and what was left out or changed. The edges are prepared.
PlanTable describe_inputs(const Dataset& data, const Encoding& encoding);

PlanRow describe_model_of(const GraphOptions& options);

PlanTable describe_plan(const RunPlan& plan, const PlanRow& edges);

}  // namespace napgnn
