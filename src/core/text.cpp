#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwctype>

#include "core/fail.hpp"
#include "core/names.hpp"

namespace napgnn {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = is_letter(letter) ? static_cast<char>(letter | 0x20) : letter;
  return lower;
}

std::string folded(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::string key = lower_case(trimmed(text));
  const locale_t before = uselocale(utf8);
  std::wstring letters(key.size() + 1, L'\0');
  if (std::mbstowcs(letters.data(), key.c_str(), letters.size()) < key.size()) {  // Valid, and beyond ASCII.
    for (wchar_t& letter : letters) letter = static_cast<wchar_t>(std::towlower(letter));
    key.resize(letters.size() * MB_CUR_MAX);
    key.resize(std::wcstombs(key.data(), letters.c_str(), key.size()));
  }
  uselocale(before);
  return key;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || is_line_end(text.front()))) text.remove_prefix(1);
  while (!text.empty() && (is_blank(text.back()) || is_line_end(text.back()))) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string excerpt(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 40);
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  return concat("'", text.substr(0, length), length < text.size() ? "...'" : "'");
}

std::string short_list(std::vector<std::string> items) {
  constexpr size_t kListed = 10;
  const size_t count = items.size();
  if (count <= kListed) return join(items);
  items.resize(kListed);
  return concat(join(items), " and ", count - kListed, " more");
}

std::string counted(int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::optional<int64_t> plain_integer(std::string_view text) {
  int64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  if (text.starts_with("-0") || (text[0] == '0' && text.size() > 1)) return std::nullopt;
  return value;
}

std::string number_text(double value) {
  std::array<char, 32> text;
  char* const end = text.data() + text.size();
  const bool whole = value == std::floor(value) && std::abs(value) <= 0x1p53;
  if (whole) return {text.data(), std::to_chars(text.data(), end, static_cast<int64_t>(value)).ptr};
  // Twenty digits with no point would be read back as an integer too large for a double.
  if (std::abs(value) > 0x1p53)
    return {text.data(), std::to_chars(text.data(), end, value, std::chars_format::scientific).ptr};
  return {text.data(), std::to_chars(text.data(), end, value).ptr};
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

bool spells_missing(std::string_view text) {
  constexpr std::array<std::string_view, 12> kWords = {"",    "?",   "NA",  "N/A",  "n/a",  "#N/A",
                                                       "nan", "NaN", "NAN", "null", "NULL", "None"};
  return std::find(kWords.begin(), kWords.end(), text) != kWords.end();
}

}  // namespace napgnn
