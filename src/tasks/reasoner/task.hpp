#pragma once

#include <memory>

#include "train/task.hpp"

namespace napgnn {

/// Learning the algorithms that `dataset` names; see is_reasoning_data(). With several, they take the steps
/// in turn. Options left out are the protocol's.
std::unique_ptr<Task> make_reasoning_task(Backend& backend, const std::string& dataset,
                                          const Settings& settings);

}  // namespace napgnn
