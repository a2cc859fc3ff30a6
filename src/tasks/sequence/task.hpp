#pragma once

#include <memory>

#include "model_file/tensor_file.hpp"
#include "train/task.hpp"

namespace napgnn {

/// The name after "task:", or nothing if `dataset` is not one of the sequence tasks.
std::optional<std::string> sequence_task_name(const std::string& dataset);

/// A new model for the task. Options that `settings` leaves out follow the paper's sequence recipe. It trains
/// on fresh sequences, validates at the task's other length, and tests at the training length.
std::unique_ptr<Task> make_sequence_task(Backend& backend, const std::string& name, const Settings& settings);

/// Scores a saved model on fresh sequences. `settings` may change the seed and the batch size.
Scores evaluate_sequence_model(Backend& backend, const TensorFile& file, const std::string& name,
                               const Settings& settings);

}  // namespace napgnn
