#pragma once

#include "api/commands/command.hpp"

namespace napgnn::cli {

/// It times the library's insides, so it is the one command that is not behind the front door.
Command bench_command();

}  // namespace napgnn::cli
