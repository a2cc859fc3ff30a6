#include "datasets/io/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/names.hpp"

namespace napgnn {

TextFile::TextFile(std::string text, std::string place, Origin origin)
    : place_(std::move(place)), text_(std::move(text)), origin_(origin) {
  if (text_.ends_with('\x1A')) text_.pop_back();  // DOS's end-of-file mark.
  if (const size_t zero = text_.find('\0'); zero != std::string::npos)
    fail_at(zero,
            "it is not a text file, or is damaged: it holds a zero byte; give --encoding if it is UTF-16");
}

int64_t TextFile::count_line_ends(size_t from, size_t to) const {
  int64_t count = 0;
  for (size_t at = from; at < std::min(to, text_.size()); ++at)
    count += text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n') ? 1 : 0;
  return count;
}

std::string TextFile::place_of(size_t position) const {
  return concat(place_, ": line ", 1 + count_line_ends(0, position));
}

bool Lines::next() {
  const char* const text = file_.text().data();
  words_.clear();
  while (is_blank(text[next_]) || is_line_end(text[next_])) ++next_;
  if (text[next_] == '\0') return false;
  start_ = next_;
  while (text[next_] != '\0' && !is_line_end(text[next_])) {
    const size_t first = next_;
    while (text[next_] != '\0' && !is_blank(text[next_]) && !is_line_end(text[next_])) ++next_;
    words_.emplace_back(text + first, next_ - first);
    while (is_blank(text[next_])) ++next_;
  }
  return true;
}

std::string_view Lines::at(size_t word) const {
  if (word >= words_.size()) fail_here("the line stops after ", excerpt(words_.back()));
  return words_[word];
}

int64_t Lines::integer(size_t word) const {
  if (const std::optional<int64_t> value = plain_integer(at(word))) return *value;
  const double value = parse_number(at(word)).value_or(NAN);
  if (value != std::floor(value) || std::abs(value) > 0x1p53)
    fail_here("found ", excerpt(at(word)), "; expected a whole number");
  return static_cast<int64_t>(value);
}

double Lines::real(size_t word) const {
  std::optional<double> value = parse_number(at(word));
  if (!value) {
    std::string usual = lower_case(at(word));
    std::replace(usual.begin(), usual.end(), 'd', 'e');
    std::replace(usual.begin(), usual.end(), ',', '.');
    value = parse_number(usual);
  }
  if (!value || !std::isfinite(static_cast<float>(*value)))
    fail_here("found ", excerpt(at(word)), "; expected a finite number that fits float32");
  return *value;
}

}  // namespace napgnn
