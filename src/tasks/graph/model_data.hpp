#pragma once

// Replaying a model's data plan.

#include "datasets/load/data_plan.hpp"
#include "models/graph/encoding.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {

/// Reads the data, unless it is loaded, and applies the plan.
Dataset planned_data(DataSource source, DataUse use, const Notify& notify);

/// Reads data as the model's training data was read: with the options that the model kept, under those that
/// are given. `use` is kRead to predict, kScore, or kTrain to fine-tune.
Dataset data_for_model(DataSource source, const Encoding& encoding, DataUse use, const Notify& notify);

}  // namespace napgnn
