#include "datasets/io/time_text.hpp"

#include <array>
#include <ctime>

namespace napgnn {
namespace {

std::string formatted_time(std::time_t seconds, const char* format) {
  std::tm parts = {};
  std::array<char, 64> text;
  if (gmtime_r(&seconds, &parts) == nullptr) return "";
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

}  // namespace

std::string date_text(int64_t days) { return formatted_time(days * kSecondsInADay, "%F"); }

std::string time_text(int64_t ticks, int64_t per_second) {
  const int64_t fraction = (ticks % per_second + per_second) % per_second;
  const std::string whole = formatted_time(ticks / per_second - (ticks % per_second < 0 ? 1 : 0), "%F %T");
  const std::string digits = std::to_string(per_second + fraction).substr(1);
  return fraction == 0 ? whole : whole + "." + digits.substr(0, digits.find_last_not_of('0') + 1);
}

}  // namespace napgnn
