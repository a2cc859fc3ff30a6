#pragma once

#include <memory>

#include "core/fail.hpp"
#include "datasets/load/settings.hpp"
#include "model_file/tensor_file.hpp"
#include "train/task.hpp"

namespace napgnn {

/// Throws a UsageError for a setting that does not apply to its kind of task. Several threads may call it at
/// once.
using MakeTask = std::function<std::unique_ptr<Task>(Backend&, const Settings&)>;

/// A DATASET, read once for many runs.
struct TaskSource {
  MakeTask make;  ///< Only its first task gives notes.
  int64_t own_splits = 0;
};

/// What a run learns from.
struct TrainingData {
  std::string name;  ///< A DATASET, unless there is `loaded`.
  DataSettings reading;
  std::optional<Dataset> loaded;
};

TaskSource open_task_source(TrainingData data, const Notify& notify);

/// Throws a UsageError for a setting that does not apply to the task's kind. With `init`, the model takes its
/// shape from that one, but not yet its weights.
std::unique_ptr<Task> make_task(Backend& backend, TrainingData data, const Settings& settings,
                                const Notify& notify, const TensorFile* init = nullptr);

}  // namespace napgnn
