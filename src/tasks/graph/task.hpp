#pragma once

#include <memory>

#include "core/fail.hpp"
#include "model_file/tensor_file.hpp"
#include "napgnn/dataset.hpp"
#include "train/task.hpp"

namespace napgnn {

/// A new model for the node or graph labels of `data`. Options that `settings` leaves out follow the data.
/// It reads the data as `init` does, as far as that is possible.
std::unique_ptr<Task> make_graph_task(Backend& backend, Dataset data, const Settings& settings,
                                      const Notify& notify, const TensorFile* init = nullptr);

}  // namespace napgnn
