#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// The importance of each input on the held-out rows, or with the option `node` what moved that node's
/// answer.
std::optional<Explanation> explain_graph_model(ModelRequest request);

}  // namespace napgnn
