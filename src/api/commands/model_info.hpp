#pragma once

#include "api/commands/command.hpp"

namespace napgnn {

/// What `info` says of a model file or a run's folder. Nothing if `name` is neither.
std::optional<Outcome> describe_model(const std::string& name);

}  // namespace napgnn
