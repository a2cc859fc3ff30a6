#include "datasets/graph/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "core/text.hpp"

namespace napgnn {
namespace {

constexpr double kSecondsInDay = 86400;

/// Takes the pieces of a date from the front of its text.
class DateScanner {
 public:
  struct Piece {
    int value = 0;
    size_t digits = 0;  ///< 0 for the name of a month.
  };

  explicit DateScanner(std::string_view text) : text_(lower_case(trimmed(text))), rest_(text_) {}

  bool done() const { return rest_.empty(); }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view take_any(std::string_view letters) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(letters));
    rest_.remove_prefix(run.size());
    return run;
  }

  std::optional<Piece> number() {
    const std::string_view digits = take_any("0123456789");
    if (digits.empty() || digits.size() > 4) return std::nullopt;
    return Piece{std::stoi(std::string(digits)), digits.size()};
  }

  std::optional<Piece> number_or_month() {
    constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};
    const std::string_view word = take_any("abcdefghijklmnopqrstuvwxyz");
    if (word.empty()) return number();
    for (size_t i = 0; i < kMonths.size(); ++i) {
      if (word.size() >= 3 && kMonths[i].starts_with(word)) return Piece{static_cast<int>(i) + 1};
    }
    return std::nullopt;
  }

 private:
  std::string text_;
  std::string_view rest_;
};

std::optional<std::chrono::sys_days> scan_day(DateScanner& text, bool day_first) {
  std::array<DateScanner::Piece, 3> pieces;
  std::array<std::string_view, 3> marks;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) marks[i] = text.take_any("-/., ");
    const std::optional<DateScanner::Piece> piece = text.number_or_month();
    if (!piece) return std::nullopt;
    pieces[i] = *piece;
  }
  const bool named = pieces[0].digits == 0 || pieces[1].digits == 0;
  if (!named && (marks[1] != marks[2] || marks[1].find_first_of(", ") != std::string_view::npos))
    return std::nullopt;
  auto [year, month, day] = pieces;
  if (year.digits != 4) {
    std::swap(year, day);
    // Points are not written between a month and its day.
    if (day.digits == 0 || (!named && !day_first && marks[1] != ".")) std::swap(day, month);
    // 1.2.10 is more likely a version.
    if (year.digits != 4 && (year.digits != 2 || (marks[1] == "." && day.digits + month.digits < 4)))
      return std::nullopt;
    if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // As POSIX has it.
  }
  if (day.digits == 0 || day.digits > 2 || month.digits > 2) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(year.value), std::chrono::month(month.value),
                                         std::chrono::day(day.value)};
  return date.ok() ? std::optional<std::chrono::sys_days>(date) : std::nullopt;
}

/// Seconds since midnight in UTC.
std::optional<double> scan_time(DateScanner& text) {
  constexpr DateScanner::Piece kInvalid = {99};
  int hours = text.number().value_or(kInvalid).value;
  const int minute = (text.take(":") ? text.number().value_or(kInvalid) : kInvalid).value;
  const double second =
      text.take(":") ? parse_number(text.take_any("0123456789.")).value_or(kInvalid.value) : 0;
  if (hours > 24 || minute > 59 || second > 61) return std::nullopt;
  text.take_any(" ");
  if (text.take("am")) hours %= 12;
  if (text.take("pm")) hours = hours % 12 + 12;
  text.take_any(" ");
  if (!text.take("z") && !text.take("utc")) text.take("gmt");
  int minutes = 60 * hours + minute;
  if (const std::string_view sign = text.take_any("+-"); !sign.empty()) {
    const DateScanner::Piece zone = text.number().value_or(kInvalid);
    const int more = text.take(":")     ? text.number().value_or(kInvalid).value
                     : zone.digits == 4 ? zone.value % 100
                                        : 0;
    const int zone_hours = zone.digits == 4 ? zone.value / 100 : zone.value;
    if (zone_hours > 14 || more > 59) return std::nullopt;
    const int ahead = 60 * zone_hours + more;
    minutes += sign == "+" ? -ahead : ahead;
  }
  return 60 * minutes + second;
}

}  // namespace

std::optional<double> parse_date(std::string_view text, bool day_first) {
  DateScanner scanner(text);
  const std::optional<std::chrono::sys_days> day = scan_day(scanner, day_first);
  if (!day) return std::nullopt;
  const std::optional<double> seconds = scanner.take_any("t, ").empty() ? 0 : scan_time(scanner);
  if (!seconds || !scanner.done()) return std::nullopt;
  return static_cast<double>(day->time_since_epoch().count()) + *seconds / kSecondsInDay;
}

std::optional<double> days_of_unix_time(double number) {
  const double seconds = number > 1e11 ? number / 1000 : number;
  return seconds > 1.6e8 && seconds < 4.1e9 ? std::optional(seconds / kSecondsInDay) : std::nullopt;
}

std::optional<double> days_of_digits(double number) {
  if (number < 19000101 || number > 21001231 || number != std::floor(number)) return std::nullopt;
  return parse_date(std::to_string(static_cast<int>(number)).insert(6, "-").insert(4, "-"), false);
}

}  // namespace napgnn
