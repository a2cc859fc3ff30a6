#pragma once

#include "datasets/graph/labels.hpp"
#include "tasks/graph/options.hpp"

namespace napgnn {

/// Options that suit the kind and size of the data, whose edges are as its file gives them.
GraphOptions graph_defaults(const Dataset& data, Label label, bool sampled);

/// Throws, naming the option that helps, if a training step cannot fit in the machine's memory. The system
/// would hand out more than it has, and kill the process later. The edges are as the file gives them.
void check_step_fits(const Dataset& data, Level level, const GraphOptions& options, bool direction_inputs);

}  // namespace napgnn
