#include "datasets/io/rows.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <tuple>

namespace napgnn {
namespace {

bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

char choose_separator(std::string_view line) {
  const auto has = [line = trimmed(line)](std::string_view part) { return line.find(part) != line.npos; };
  if (has("\t") && !has(",\t") && !has(";\t")) return '\t';
  if (has(";")) return ';';
  return has(",") ? ',' : ' ';
}

}  // namespace

Rows::Rows(TextFile file, size_t width) : file_(std::move(file)), rest_(file_.text()), width_(width) {
  // A DOS end-of-file mark, and the last line end, which may differ from the others.
  rest_ = rest_.substr(0, rest_.find_last_not_of("\r\n\x1A") + 1);
  if (rest_.find('\n') == rest_.npos) line_end_ = '\r';
}

std::string_view Rows::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find(line_end_));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  ++line_;
  return line;
}

void Rows::split(std::string_view line) {
  fields_.clear();
  const char separator = separator_;
  const char* const end = line.data() + line.size();
  for (const char* at = line.data();; ++at) {
    while (at != end && is_space(*at) && (separator == ' ' || *at != separator)) ++at;
    const char* const start = at;
    if (at != end && *at == '"') at = std::find(at + 1, end, '"');
    while (at != end && *at != separator && !(separator == ' ' && *at == '\t')) ++at;
    std::string_view field(start, at - start);
    if (field.size() > 1) field = trimmed(field);
    if (field.size() > 1 && field.front() == '"' && field.back() == '"') {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    fields_.emplace_back(field.data(), field.size());
    if (at == end) return;
  }
}

void Rows::drop_empty_tail(size_t keep) {
  while (fields_.size() > keep && fields_.back().empty()) fields_.pop_back();
}

void Rows::find_width(std::string_view first) {
  // Empty values at the end of the first row are missing values if a later row fills them.
  const size_t most = fields_.size();
  const auto start = std::pair(rest_, line_);
  drop_empty_tail(1);
  for (width_ = fields_.size(); width_ < most && !rest_.empty();) {
    split(take_line());
    drop_empty_tail(1);
    width_ = std::clamp(fields_.size(), width_, most);
  }
  std::tie(rest_, line_) = start;
  split(first);
}

bool Rows::next() {
  while (!rest_.empty()) {
    const std::string_view line = take_line();
    if (line.find_first_not_of(" \t\r,;") == line.npos) continue;
    if (separator_ == 0) separator_ = choose_separator(line);
    split(line);
    if (width_ == 0) find_width(line);
    drop_empty_tail(width_);
    if (fields_.size() != width_) {
      fail_here(fields_.size(), fields_.size() == 1 ? " value" : " values", " where ", width_,
                width_ == 1 ? " was" : " were", " expected");
    }
    return true;
  }
  return false;
}

size_t Rows::estimate_count() const {
  const std::string_view text = file_.text();
  size_t lines = 1;
  for (size_t at = text.find(line_end_); at != text.npos; at = text.find(line_end_, at + 1)) ++lines;
  return std::min(lines, text.size() / std::max<size_t>(width_, 1) + 1);
}

std::optional<double> Rows::number(size_t column) const {
  const std::optional<double> value = parse_number(fields_[column]);
  if (value || separator_ != ';') return value;
  std::string pointed(fields_[column]);
  std::replace(pointed.begin(), pointed.end(), ',', '.');
  return parse_number(pointed);
}

double Rows::precise_real(size_t column) const {
  const std::optional<double> value = number(column);
  if (!value && spells_missing(fields_[column])) return std::numeric_limits<double>::quiet_NaN();
  if (!value) refuse(column, "a number");
  if (std::isinf(static_cast<float>(*value))) refuse(column, "a finite number");
  return *value;
}

int64_t Rows::integer(size_t column) const {
  const std::string_view field = fields_[column];
  int64_t whole = 0;
  const auto result = std::from_chars(field.data(), field.data() + field.size(), whole);
  if (result.ec == std::errc() && result.ptr == field.data() + field.size()) return whole;
  const std::optional<double> value = number(column);  // numpy.savetxt writes 1 as 1.000000e+00.
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) refuse(column, "a whole number");
  return static_cast<int64_t>(*value);
}

void Rows::refuse(size_t column, std::string_view expected) const {
  fail_here("value ", column + 1, " is ", excerpt(fields_[column]), "; expected ", expected);
}

}  // namespace napgnn
