#pragma once

// Words for messages, and numbers to and from text.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace napgnn {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

/// Trimmed and in lower case, in any script: a key under which spellings of one word are equal.
std::string folded(std::string_view text);

/// Without spaces, tabs and line ends at either end.
std::string_view trimmed(std::string_view text);

std::vector<std::string> split_at(std::string_view text, char separator);

/// In single quotes, and cut short if long. For messages.
std::string excerpt(std::string_view text);

/// "a, b, c and 7 more"
std::string short_list(std::vector<std::string> items);

/// "1 node", "2 nodes"
std::string counted(int64_t count, std::string_view noun);

/// The value of `text` if that is how the integer is printed: not 007, +7 or 7.0.
std::optional<int64_t> plain_integer(std::string_view text);

/// The shortest text that reads back as `value`, with no exponent if it is whole and below 2^53.
std::string number_text(double value);

/// The number that the whole of `text` spells, infinities and NaN included.
std::optional<double> parse_number(std::string_view text);

/// Whether `text` is empty or a usual word for a missing value: NA, NaN, NULL, ? and the like.
bool spells_missing(std::string_view text);

}  // namespace napgnn
