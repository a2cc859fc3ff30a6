#include "core/csv.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace napgnn {
namespace {

/// Looks past apostrophes, so that a text which starts with one gets another, and is read back unchanged.
bool starts_formula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos;
}

template <class Number>
std::string shortest(Number value) {
  if (std::isnan(value)) return "";
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace

std::string csv_field(std::string_view text, bool quote) {
  // Some spreadsheets also split at semicolons and tabs.
  if (!quote && text.find_first_of(",;\t\"\r\n") == text.npos) return std::string(text);
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string csv_text(std::string_view text, bool quote) {
  const bool guard = starts_formula(text) && !std::isfinite(parse_number(text).value_or(NAN));
  return csv_field(std::string(guard ? "'" : "").append(text), quote);
}

std::string_view unguard_formula(std::string_view text) {
  return text.starts_with('\'') && starts_formula(text) ? text.substr(1) : text;
}

std::string csv_number(float value) { return shortest(value); }

std::string csv_number(double value) { return shortest(value); }

}  // namespace napgnn
