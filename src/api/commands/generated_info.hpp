#pragma once

#include "api/commands/command.hpp"

namespace napgnn {

/// What `info` says of a suite, a generator or a generated file. Nothing if `dataset` is none of these.
std::optional<Outcome> describe_generated(const std::string& dataset);

}  // namespace napgnn
