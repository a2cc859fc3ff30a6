#pragma once

#include <optional>
#include <string_view>

namespace napgnn {

/// Days since 1970 in UTC, with the time as a fraction. It reads 2024-03-31, 31/03/2024, 31 Mar 2024,
/// 31Mar2024 and March 31, 2024, each perhaps with a time and a zone. `day_first` decides 01/02/2024.
std::optional<double> parse_date(std::string_view text, bool day_first);

/// The same for seconds or milliseconds since 1970, between the years 1975 and 2100.
std::optional<double> days_of_unix_time(double number);

/// And for a number such as 20240131.
std::optional<double> days_of_digits(double number);

}  // namespace napgnn
