#pragma once

#include <optional>
#include <string_view>

namespace napgnn {

/// Days since 1970 in UTC, with the time as a fraction. It reads 2024-03-31, 31/03/2024, 31 Mar 2024 and
/// March 31, 2024, each perhaps with a time and a zone. `day_first` decides 01/02/2024.
std::optional<double> parse_date(std::string_view text, bool day_first);

}  // namespace napgnn
