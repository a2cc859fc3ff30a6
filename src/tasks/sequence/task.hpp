#pragma once

#include "tasks/kinds.hpp"

namespace napgnn {

/// The paper's tasks on token sequences, whose recipe gives the defaults. A run trains on fresh sequences,
/// validates at the task's other length, and tests at the training length.
Kind sequence_kind();

}  // namespace napgnn
