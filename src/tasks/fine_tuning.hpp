#pragma once

// Starting a run from a trained model, `init`.

#include "model_file/tensor_file.hpp"
#include "train/task.hpp"

namespace napgnn {

/// `given`, with the options that shape the model taken from `init`. Throws if they contradict it.
Options options_for_init(const TensorFile& init, const OptionTable& table, const Options& given);

/// Copies the weights that mean the same in the task's model, and says which start anew.
PlanRow take_weights(const TensorFile& init, const Task& task);

}  // namespace napgnn
