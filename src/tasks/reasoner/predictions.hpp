#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// Runs a reasoner on a user's graph until it settles, judges its answer, and writes CSV with the user's node
/// names: to `out` a row for each node, pair or graph, and to `hints_out` a row for each step, hint and cell.
/// `page` draws the steps.
Json predict_with_reasoner(ModelRequest request, OutputFiles& files);

}  // namespace napgnn
