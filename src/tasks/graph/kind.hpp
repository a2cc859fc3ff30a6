#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// Labels of nodes, edges or whole graphs, and links.
Kind graph_kind();

}  // namespace napgnn
