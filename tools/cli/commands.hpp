#pragma once

#include <vector>

#include "command.hpp"

namespace napgnn::cli {

Command bench_command();
Command compare_command();
Command convert_command();
Command eval_command();
Command fetch_command();
Command generate_command();
Command info_command();
Command predict_command();
Command train_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      train_command(),   eval_command(),  predict_command(),  compare_command(), info_command(),
      convert_command(), fetch_command(), generate_command(), bench_command(),
  };
}

}  // namespace napgnn::cli
