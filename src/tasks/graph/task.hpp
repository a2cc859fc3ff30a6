#pragma once

#include <memory>

#include "tasks/graph/run_plan.hpp"

namespace napgnn {

/// A new model for the node, graph or edge labels of `data`. The arguments are those of plan_run().
std::unique_ptr<Task> make_graph_task(Backend& backend, Dataset data, const Options& options,
                                      const Notify& notify, const EarlierModel* earlier = nullptr);

}  // namespace napgnn
