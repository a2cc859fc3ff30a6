#pragma once

// Text that stands for numbers: dates, money, percentages, amounts with a unit, and numbers among odd cells.
// Readers keep it as text, so that converting a file changes nothing.

#include <map>
#include <optional>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Values of Column::notation.
inline constexpr std::string_view kPointNotation = "point", kCommaNotation = "comma", kDayFirst = "dmy",
                                  kMonthFirst = "mdy";

inline bool is_date_notation(std::string_view notation) {
  return notation == kDayFirst || notation == kMonthFirst;
}

/// Whether a categorical column is better read by parse_notation().
bool looks_like_numbers(const Column& column);

/// The numbers of a categorical column, with its `notation` and `remark` set. A cell that is no number is
/// missing. Where two notations fit, the first that `preferred` lists is taken. Throws, naming `where` and
/// the flag that settles it, if that leaves a doubt, or if the column is not mostly numbers in one unit.
Column parse_notation(const Column& column, const std::vector<std::string>& preferred,
                      std::string_view where);

/// parse_notation() for text that needs it, and otherwise as_numbers().
Column to_numbers(const Column& column, const std::vector<std::string>& preferred, std::string_view where);

/// As "timestamp", "created_at" and "order_date" do.
bool names_a_time(std::string_view name);

/// If all its numbers are Unix times, or all are like 20240131, makes them what dates in text become.
void read_numbers_as_dates(Column& column);

/// The notations that the options `decimal` and `dates` name.
std::vector<std::string> chosen_notations(const std::map<std::string, std::string>& options);

}  // namespace napgnn
