#include "datasets/formats/table/table.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "core/text.hpp"
#include "datasets/formats/table/conventions.hpp"

namespace napgnn {
namespace {

/// How well a delimiter fits: the records that have the usual width, and those that start with two numbers.
struct Fit {
  int64_t regular = 0, numeric = 0, dictionaries = 0;
  size_t width = 0;
};

Fit measure(const TextFile& file, char delimiter, size_t start) {
  constexpr int64_t kSampled = 200;
  Records records(file, delimiter, start, Records::Comments::kAll);
  std::map<size_t, int64_t> widths;
  Fit fit;
  for (int64_t seen = 0; seen < kSampled && records.next();) {
    const std::vector<Records::Field>& fields = records.fields();
    if (records.is_comment()) continue;
    ++seen;
    // A delimiter that is found inside quotes leaves half of them in a field.
    const auto cuts_quotes = [](const Records::Field& field) {
      return !field.quoted &&
             (field.text.find(" \"") != field.text.npos || field.text.find("\t\"") != field.text.npos) &&
             std::count(field.text.begin(), field.text.end(), '"') == 1;
    };
    if (fields.size() < 2 ||
        (fields.back().text.ends_with('"') && std::any_of(fields.begin(), fields.end(), cuts_quotes)))
      continue;
    if (++widths[fields.size()] > fit.regular) fit.regular = widths[fit.width = fields.size()];
    fit.numeric += parse_number(fields[0].text) && parse_number(fields[1].text) ? 1 : 0;
    fit.dictionaries += fields.size() == 3 && fields[2].text.starts_with('{') ? 1 : 0;
  }
  return fit;
}

}  // namespace

std::string_view Records::take_line() {
  const size_t first = next_;
  next_ += std::strcspn(text_ + next_, "\r\n");
  return trimmed({text_ + first, next_ - first});
}

/// False if the quotes turn out to be part of the text, as in `"Big" Al`.
bool Records::take_quoted() {
  const char* const first = text_ + next_ + 1;
  const char* last = std::strchr(first, '"');
  bool doubled = false;
  for (; last != nullptr && last[1] == '"'; last = std::strchr(last + 2, '"')) doubled = true;
  if (last == nullptr) {
    fault_ = "the file ends inside a quoted field";
    return false;
  }
  std::string_view text(first, last - first);
  const char* after = last + 1;
  while (delimiter_ != ' ' && is_padding(*after)) ++after;
  if (!ends_field(*after)) {
    if (text.find_first_of("\r\n") != text.npos) fault_ = "a quoted field is not closed";
    return false;
  }
  if (doubled) {
    std::string& plain = unescaped_.emplace_back();
    for (size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) plain += text[at];
    text = plain;
  }
  fields_.push_back({text, true});
  next_ = after - text_;
  return true;
}

void Records::take_record() {
  for (;; ++next_) {
    while (is_padding(text_[next_])) ++next_;
    const char* const here = text_ + next_;
    if (delimiter_ == ' ' && !fields_.empty()) {
      if (*here == '#' && ends_field(here[1])) take_line();
      if (ends_field(text_[next_])) return;
    }
    if (fields_.size() == 2 && here[0] == '{' && (here[1] == '\'' || here[1] == '}')) {
      return fields_.push_back({take_line()});  // NetworkX's dictionary of attributes.
    }
    if (*here != '"' || fault_ != nullptr || !take_quoted()) {
      while (!ends_field(text_[next_])) ++next_;
      const char* end = text_ + next_;
      while (end != here && is_blank(end[-1])) --end;
      fields_.push_back({{here, end}});
    }
    if (text_[next_] == '\0' || is_line_end(text_[next_])) return;
  }
}

bool Records::next() {
  const auto is_empty = [](const Field& field) { return field.text.empty(); };
  do {
    fields_.clear();
    if (!unescaped_.empty()) unescaped_.clear();
    fault_ = nullptr;
    while (is_line_end(text_[next_]) || is_padding(text_[next_])) ++next_;
    if (text_[next_] == '\0') return false;
    start_ = next_;
    const bool hashtag = comments_ == Comments::kButHashtags && !is_blank(text_[next_ + 1]) &&
                         !ends_field(text_[next_ + 1]) && text_[next_ + 1] != '#';
    comment_ = comments_ != Comments::kNone && ((text_[next_] == '#' && !hashtag) || text_[next_] == '%');
    if (comment_) {
      fields_.push_back({take_line()});
    } else {
      take_record();
    }
  } while (std::all_of(fields_.begin(), fields_.end(), is_empty));
  return true;
}

char choose_delimiter(const TextFile& file, size_t& start) {
  const std::string_view text = file.text();
  if (text.size() > 5 && lower_case(text.substr(0, 4)) == "sep=" && is_line_end(text[5])) {
    start = 5;
    if (std::string_view("\t;,| ").find(text[4]) != text.npos) return text[4];
  }
  char best = 0;
  Fit best_fit{.regular = -1};
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    const Fit fit = measure(file, delimiter, start);
    if (fit.regular > best_fit.regular) best = delimiter, best_fit = fit;
  }
  // Spaces also occur inside names, so they win only where nothing else cuts most lines, or they give
  // numbers.
  const Fit spaces = measure(file, ' ', start);
  const bool clearer = spaces.regular > 2 * best_fit.regular || spaces.dictionaries > best_fit.dictionaries ||
                       (spaces.numeric > best_fit.numeric && spaces.numeric >= best_fit.regular - 1 &&
                        spaces.regular >= best_fit.regular);
  const bool mixed = best == '\t' && spaces.regular > best_fit.regular && spaces.width == best_fit.width;
  return clearer || mixed ? ' ' : best;
}

bool needs_quotes(std::string_view text) {
  const std::string lower = lower_case(text);
  std::string storage;
  return spells_missing(text) || usual_id(text, false, storage) != text || text.find('|') != text.npos ||
         trimmed(text) != text || std::string_view("#%{<").find(text[0]) != text.npos ||
         (lower != text && (lower == "true" || lower == "false"));
}

}  // namespace napgnn
