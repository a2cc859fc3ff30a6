#pragma once

// Starting a run from a trained model, `init`.

#include "datasets/graph/labels.hpp"
#include "models/graph/graph_model.hpp"
#include "train/task.hpp"

namespace napgnn {

/// `given`, with the options that shape the model taken from `init`. Throws if they contradict it, or if it
/// is not a model for that kind of task.
Settings settings_for_init(const TensorFile& init, TaskKind kind, const Settings& given);

/// `fitted`, with the inputs and the label of `old` wherever the data can be read as the model read its own.
Encoding carry_encoding(const Encoding& old, Encoding fitted, const Dataset& data, const Column& label);

/// Copies the weights that mean the same in the task's model, and says which start anew.
void take_weights(const TensorFile& init, const Task& task, const Notify& notify);

}  // namespace napgnn
