#pragma once

#include "train/task.hpp"

namespace napgnn::cli {

/// On standard output: one JSON object, or a line each.
void print_results(const Results& results, bool json);

}  // namespace napgnn::cli
