#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// Learning the algorithms that a DATASET names; see is_reasoning_data(). With several, they take the steps
/// in turn. Options left out are the protocol's.
Kind reasoner_kind();

}  // namespace napgnn
