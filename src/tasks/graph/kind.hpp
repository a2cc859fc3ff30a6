#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// Labels of nodes or of whole graphs.
Kind graph_kind();

}  // namespace napgnn
