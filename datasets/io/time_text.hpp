#pragma once

// Times since 1970 in UTC, as ISO 8601 spells them.

#include <cstdint>
#include <string>

namespace napgnn {

inline constexpr int64_t kSecondsInADay = 86400;

/// "2024-03-31"
std::string date_text(int64_t days);

/// "2024-03-31 12:00:05", with any fraction of a second. `per_second` is a power of ten.
std::string time_text(int64_t ticks, int64_t per_second);

}  // namespace napgnn
