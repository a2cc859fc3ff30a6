#include "datasets/formats/table/conventions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

namespace napgnn {
namespace {

bool replace_all(std::string& text, std::string_view part, std::string_view replacement) {
  bool any = false;
  for (size_t at = 0; (at = text.find(part, at)) != text.npos; any = true)
    text.replace(at, part.size(), replacement);
  return any;
}

bool is_database_type(std::string type) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"int", "long", "float", "double", "boolean", "bool", "byte", "short", "char", "string", "date",
       "datetime", "localdatetime", "time", "localtime", "duration", "point"});
  type.resize(std::min(type.find_first_of("[{("), type.size()));
  return std::find(kTypes.begin(), kTypes.end(), type) != kTypes.end();
}

/// Whether most lines below the first row are like "#tag,ann".
bool mostly_starts_with_hashtags(std::string_view text, char delimiter) {
  constexpr size_t kSampledBytes = 1 << 16;
  int64_t rows = 0;
  int64_t hashtags = 0;
  for (const std::string& line : split_at(text.substr(0, kSampledBytes), '\n')) {
    if (line.find(delimiter) == line.npos) continue;
    if (line[0] != '#') ++rows;
    if (line[0] == '#' && rows > 0 && is_letter(line[1])) ++hashtags;
  }
  return hashtags > rows;
}

}  // namespace

std::string_view usual_id(std::string_view text, bool quoted, std::string& storage) {
  if (text.find_first_of(".+\xC2\xE2\xEF") == text.npos) return text;
  if (const size_t point = text.find('.'); !quoted) {
    const bool zeros = point < text.size() - 1 && text.find_first_not_of('0', point + 1) == text.npos;
    if (zeros && plain_integer(text.substr(0, point))) return text.substr(0, point);
    const double value = text.find("e+") == text.npos ? NAN : parse_number(text).value_or(NAN);
    if (value == std::floor(value) && std::abs(value) <= 0x1p53) return storage = number_text(value);
  }
  storage = text;
  bool spaced = false;
  for (const std::string_view space : {"\u00A0", "\u202F"}) spaced |= replace_all(storage, space, " ");
  for (const std::string_view invisible : {"\u200B", "\uFEFF"}) spaced |= replace_all(storage, invisible, "");
  if (spaced) replace_all(storage, "  ", " ");
  return spaced ? trimmed(storage) : text;
}

bool is_rounded_id(std::string_view text) {
  return text.size() > 6 && (text[1] == '.' || text[1] == ',') && is_digit(text[0]) &&
         text.substr(text.size() - 4, 2) == "E+" && is_digit(text.back());
}

bool is_arrow(std::string_view text) {
  return text == "\u2192" || (text.size() > 1 && text.find_first_not_of("<->=") == text.npos);
}

bool names_summary(std::string_view text) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"total", "totals", "grand total", "subtotal", "sum", "average",
                                       "summe", "gesamt", "totaal", "totale"});
  if (text.size() > 12 || text.empty() || is_digit(text[0])) return false;
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::find(kWords.begin(), kWords.end(), lower_case(text)) != kWords.end();
}

std::vector<std::string> simplify_database_header(std::vector<std::string>& names) {
  std::vector<std::string> plain = names;
  std::vector<std::string> spaces(names.size());
  bool marked = false;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    const size_t colon = name.starts_with('~') ? 0 : name.find(':');
    if (colon == name.npos) continue;
    const size_t open = std::min(name.find_first_of("({", colon), name.size());
    const std::string word = lower_case(name.substr(colon + 1, open - colon - 1));
    const bool gremlin = name.starts_with('~');
    if (word == (gremlin ? "from" : "start_id") || word == (gremlin ? "to" : "end_id") || word == "id") {
      plain[i] = word == "id" ? "id" : word == "from" || word == "start_id" ? "source" : "target";
      if (name[open] == '(') spaces[i] = name.substr(open + 1, name.find(')', open) - open - 1);
      marked = marked || gremlin || name.find("ID") != name.npos || word != "id";
    } else if (word == "type" || word == "label" || word == "ignore" || is_database_type(word)) {
      plain[i] = word == "ignore" ? "" : colon == 0 ? word : name.substr(0, colon);
    }
  }
  if (!marked) return {};
  names = std::move(plain);
  return spaces;
}

bool has_hashtag_ids(std::string_view text, char delimiter) {
  const std::string gaps = delimiter == ' ' ? " \t" : std::string(1, delimiter);
  for (size_t at = text.find('#'); at < text.size() - 1;
       at = text.find('#', text.find_first_of("\r\n", at))) {
    const size_t start = text.find_last_of("\r\n", at) + 1;
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", at) - start);
    const size_t gap = line.find_first_of(gaps);
    const std::string_view second = line.substr(std::min(line.find_first_not_of(gaps, gap), line.size()));
    if (line.substr(0, gap) != "#" && !line.starts_with('%') && second.size() > 1 && second[0] == '#' &&
        !is_blank(second[1]) && second[1] != '#')
      return true;
  }
  return delimiter != ' ' && mostly_starts_with_hashtags(text, delimiter);
}

bool says_undirected(const std::vector<std::string>& comments) {
  return std::any_of(comments.begin(), comments.end(), [](const std::string& comment) {
    std::string lower = lower_case(comment);
    if (lower.starts_with("% sym")) return true;
    std::erase_if(lower, [](char letter) { return !is_letter(letter); });
    const auto has = [&lower](const char* words) { return lower.find(words) != lower.npos; };
    return has("undirected") && !has("notundirected") && !has("undirectedfalse") &&
           !lower.ends_with("undirectedno");
  });
}

bool konect_says(const std::vector<std::string>& comments, std::string_view word) {
  if (comments.empty() || !comments[0].starts_with('%')) return false;
  const std::string rest = lower_case(trimmed(comments[0].substr(1)));
  return rest.substr(0, rest.find_first_of(" \t")) == word;
}

}  // namespace napgnn
