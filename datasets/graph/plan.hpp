#pragma once

namespace napgnn {

/// The version of the rules that make a data plan. A run stores it, and is resumed under the same rules.
inline constexpr int kPlanVersion = 2;

}  // namespace napgnn
