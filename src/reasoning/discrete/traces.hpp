#pragma once

#include <functional>

#include "reasoning/discrete/input.hpp"

namespace napgnn::reasoning::discrete {

/// Runs the textbook's algorithm, and shows the nodes before and after each step. The last step changes
/// nothing. Every frame is copied, so it is for small graphs.
void trace(const Declaration& algorithm, const Input& input,
           const std::function<void(const Frame& before, const Frame& after)>& show);

}  // namespace napgnn::reasoning::discrete
