#pragma once

#include "datasets/load/data_plan.hpp"

namespace napgnn {

/// Gives the label its role and its kind. What it had to work out, it adds to `options`.
void choose_label(Dataset& data, Options& options, DataUse use);

}  // namespace napgnn
