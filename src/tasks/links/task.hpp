#pragma once

#include "napgnn/dataset.hpp"
#include "train/task.hpp"

namespace napgnn {

/// A new model for the links of `data`, which has had apply_plan(). Options that are not given follow it.
std::unique_ptr<Task> make_link_task(Backend& backend, Dataset data, const Options& given,
                                     const Notify& notify);

}  // namespace napgnn
