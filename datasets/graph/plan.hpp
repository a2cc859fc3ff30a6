#pragma once

#include <cstdint>

namespace napgnn {

/// The version of the rules that make a data plan. A run stores it, and is resumed under the same rules.
inline constexpr int kPlanVersion = 2;

/// Node features of this size stay in their file or array while a model runs. Below it, a copy costs little.
inline constexpr int64_t kLargeFeatureBytes = 16 << 20;

}  // namespace napgnn
