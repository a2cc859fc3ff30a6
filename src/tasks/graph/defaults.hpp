#pragma once

#include "datasets/graph/labels.hpp"
#include "tasks/graph/options.hpp"
#include "tasks/graph/seen_rows.hpp"

namespace napgnn {

/// Those that no data changes.
GraphOptions usual_graph_options();

/// Whether the nodes have so many inputs, as in a bag of words, that a model can tell them all apart.
bool has_wide_inputs(const Dataset& data);

bool needs_paper_block(const GraphOptions& asked);

/// Options that suit the data, whose edges are as its file gives them, and the options that were given. Of
/// the labels it reads only those of the training rows.
GraphOptions graph_defaults(const Dataset& data, Label label, const RowParts& rows, const Options& given);

/// See Kind::vary.
Options varied_graph_options(const Options& in_force, Random& random);

/// Throws, naming the option that helps, if a training step cannot fit in the machine's memory. The system
/// would hand out more than it has, and kill the process later. The edges are as the file gives them.
void check_step_fits(const Dataset& data, Level level, const GraphOptions& options, bool direction_inputs);

}  // namespace napgnn
