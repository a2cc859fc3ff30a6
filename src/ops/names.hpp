#pragma once

#include <string_view>

namespace napgnn {

// In the order of the enumerators of Reducer and Weighting.
inline constexpr std::string_view kReducerNames[] = {"sum", "mean", "max", "min"};
inline constexpr std::string_view kWeightingNames[] = {"nap", "softmax", "non"};

}  // namespace napgnn
