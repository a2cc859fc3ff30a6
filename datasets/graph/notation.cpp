#include "datasets/graph/notation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/dates.hpp"

namespace napgnn {
namespace {

/// What people and spreadsheets write where there is no number.
bool is_placeholder(std::string_view text) {
  constexpr std::array<std::string_view, 17> kWords = {"-",   "--",   "---",     "\u2013",  "\u2014", ".",
                                                       "na",  "n.a.", "n/a",     "nat",     "none",   "null",
                                                       "nil", "\\n",  "missing", "unknown", "tbd"};
  const std::string word = lower_case(trimmed(text));
  const std::optional<double> number = parse_number(word);
  const bool spreadsheet_error = word.starts_with('#') && (word.ends_with('!') || word.ends_with('?'));
  return spells_missing(text) || spreadsheet_error || (number && !std::isfinite(*number)) ||
         std::find(kWords.begin(), kWords.end(), word) != kWords.end();
}

/// Digits with this decimal mark, and perhaps marks between groups of three. 007 is a code, not a number.
std::optional<double> grouped_number(std::string_view text, char decimal) {
  if (text.size() > 1 && text[0] == '0' && is_digit(text[1])) return std::nullopt;
  const std::string_view whole = text.substr(0, text.find_first_of(std::string{decimal, 'e', 'E'}));
  std::string plain;
  size_t run = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    if (is_digit(whole[at])) {
      plain += whole[at];
      ++run;
      continue;
    }
    const bool first = run == plain.size();
    if (run == 0 || run > 3 || (!first && run != 3) || plain[0] == '0') return std::nullopt;
    constexpr std::array<std::string_view, 6> kMarks = {",", ".", " ", "'", "\u00A0", "\u202F"};
    const auto* const mark = std::find_if(kMarks.begin(), kMarks.end(), [&](std::string_view one) {
      return whole.substr(at).starts_with(one);
    });
    if (mark == kMarks.end()) return std::nullopt;
    at += mark->size() - 1;
    run = 0;
  }
  constexpr size_t kMostExactDigits = 15;  // More make an id.
  if ((run != plain.size() && run != 3) || plain.size() > kMostExactDigits) return std::nullopt;
  std::string rest(text.substr(whole.size()));
  if (rest.starts_with(decimal)) rest[0] = '.';
  return parse_number(plain + rest);
}

struct Amount {
  double value = 0;
  std::string unit;
};

bool is_currency(std::string_view text) {
  constexpr std::array<std::string_view, 10> kSigns = {"$", "€", "£", "¥", "₹", "₽", "₩", "₺", "₪", "₦"};
  return std::any_of(kSigns.begin(), kSigns.end(), [text](std::string_view sign) {
    return text.ends_with(sign) && text.size() <= sign.size() + 2;
  });
}

/// "-$1,200.50", "($5)", "EUR 12", "2,6 %" or "12 km".
std::optional<Amount> parse_amount(std::string_view cell, char decimal) {
  std::string text(trimmed(cell));
  bool negative = text.size() > 2 && text.front() == '(' && text.back() == ')';
  if (negative) text = text.substr(1, text.size() - 2);
  size_t first = text.find_first_of("0123456789");
  if (first == std::string::npos) return std::nullopt;
  if (first > 0 && text[first - 1] == decimal) --first;
  const size_t end = text.find_last_of("0123456789") + 1;
  std::string before = text.substr(0, first);
  std::string after = text.substr(end);
  const bool is_code =
      before.size() >= 4 && before[3] == ' ' &&
      std::all_of(before.begin(), before.begin() + 3, [](char c) { return c >= 'A' && c <= 'Z'; });
  const auto remove = [](std::string& from, std::string_view part) {
    const size_t at = from.find(part);
    if (at != std::string::npos) from.erase(at, part.size());
    return at != std::string::npos;
  };
  if (remove(before, "-") || remove(before, "\u2212")) negative = true;
  // Ledgers put the sign last.
  if (after == "-" || after.starts_with("- ")) negative = remove(after, "-");
  for (const std::string_view filler : {"+", " ", "\u00A0", "\u202F"}) remove(before, filler);
  for (const std::string_view filler : {"\u00A0", "\u202F"}) remove(after, filler);
  if (!before.empty() && !is_code && !is_currency(before)) return std::nullopt;
  const std::optional<double> value = grouped_number(text.substr(first, end - first), decimal);
  if (!value || !std::isfinite(static_cast<float>(*value))) return std::nullopt;
  Amount amount = {negative ? -*value : *value, before.append(trimmed(after))};
  if (amount.unit == "%") amount.value /= 100;
  return amount;
}

/// A column's categories in one notation.
struct Interpretation {
  std::string_view notation;
  std::vector<double> values;  ///< NaN for a category that is no number.
  std::string unit;
  bool mixes_units = false;
  int64_t numbers = 0, words = 0, placeholders = 0;  ///< Rows.
  int64_t distinct_numbers = 0;
  bool plain = true;  ///< Every number is written as a program would write it.
  bool has_codes = false;
  std::string odd;  ///< A cell that is no number.
};

/// Cells in another unit than the commonest are odd ones. A currency's sign may be left off, and 0 needs no
/// unit.
void keep_one_unit(const Column& column, const std::vector<int64_t>& counts,
                   const std::vector<std::string>& units, Interpretation& found) {
  const auto matters = [&](size_t i) {
    return !std::isnan(found.values[i]) && (found.values[i] != 0 || !units[i].empty());
  };
  std::map<std::string, int64_t> rows;
  for (size_t i = 0; i < units.size(); ++i) {
    if (matters(i)) rows[lower_case(units[i])] += counts[i];
  }
  const bool money = std::any_of(units.begin(), units.end(), is_currency);
  if (money) rows.erase("");
  if (rows.empty()) return;
  const std::string usual = std::max_element(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
                              return a.second < b.second;
                            })->first;
  for (size_t i = 0; i < units.size(); ++i) {
    if (!matters(i) || (money && units[i].empty())) continue;
    if (lower_case(units[i]) == usual) {
      found.unit = units[i];
      continue;
    }
    found.values[i] = NAN;
    found.numbers -= counts[i];
    found.words += counts[i];
    found.odd = column.categories[i];
    found.mixes_units = true;
  }
}

Interpretation interpret(const Column& column, const std::vector<int64_t>& counts,
                         std::string_view notation) {
  Interpretation found = {notation, std::vector<double>(counts.size(), NAN)};
  std::vector<std::string> units(counts.size());
  const int64_t most_words = std::max<int64_t>(2, column.rows() / 2);
  for (size_t i = 0; i < counts.size() && found.words <= most_words; ++i) {
    const std::string& text = column.categories[i];
    if (counts[i] == 0) continue;
    std::optional<Amount> amount;
    if (!is_date_notation(notation)) {
      amount = parse_amount(text, notation == kPointNotation ? '.' : ',');
    } else if (const std::optional<double> date = parse_date(text, notation == kDayFirst)) {
      amount = Amount{*date};
    }
    if (!amount) {
      (is_placeholder(text) ? found.placeholders : found.words) += counts[i];
      found.has_codes |= !is_date_notation(notation) && std::all_of(text.begin(), text.end(), is_digit);
      found.odd = text;
      continue;
    }
    found.values[i] = amount->value;
    found.numbers += counts[i];
    ++found.distinct_numbers;
    found.plain &= parse_number(text).has_value();
    units[i] = amount->unit;
  }
  keep_one_unit(column, counts, units, found);
  return found;
}

/// Those that read the most rows.
std::vector<Interpretation> best_interpretations(const Column& column) {
  std::vector<int64_t> counts(column.categories.size());
  for (const int32_t code : column.codes) {
    if (code != kMissingCode) ++counts[code];
  }
  std::vector<Interpretation> best;
  for (const std::string_view notation : {kPointNotation, kCommaNotation, kDayFirst, kMonthFirst}) {
    Interpretation next = interpret(column, counts, notation);
    if (!best.empty() && next.numbers > best[0].numbers) best.clear();
    if (best.empty() || next.numbers == best[0].numbers) best.push_back(std::move(next));
  }
  return best;
}

bool has_few_words(const Interpretation& found) {
  return found.words * 20 <= found.numbers || (found.words == 1 && found.numbers >= 4);
}

const Interpretation& choose_interpretation(const Column& column, const std::vector<Interpretation>& best,
                                            const std::vector<std::string>& preferred,
                                            std::string_view where) {
  for (const std::string& notation : preferred) {
    for (const Interpretation& one : best) {
      if (one.notation == notation) return one;
    }
  }
  if (best.size() == 1 || best[0].unit.ends_with('$') || best[0].unit == "£") return best[0];
  for (size_t i = 0; i < column.categories.size(); ++i) {
    if (std::isnan(best[0].values[i]) || best[0].values[i] == best[1].values[i]) continue;
    fail(where, excerpt(column.categories[i]), " in the column '", column.name,
         is_date_notation(best[0].notation)
             ? "' may start with the day or the month; give --dates dmy or --dates mdy"
             : "' may have a decimal mark or a thousands mark; give --decimal point or --decimal comma");
  }
  return best[0];
}

}  // namespace

bool looks_like_numbers(const Column& column) {
  constexpr int64_t kFewValues = 12;
  if (!column.categorical) return false;
  const Interpretation found = best_interpretations(column)[0];
  if (found.numbers == 0 || found.has_codes || !has_few_words(found)) return false;
  if (!found.plain) return true;
  // Plain numbers that a file holds as categories were meant so, as are a few of them beside a word.
  const bool few = found.distinct_numbers <= kFewValues && 2 * found.distinct_numbers < found.numbers;
  return found.words > 0 ? !few : found.placeholders > 0;
}

Column parse_notation(const Column& column, const std::vector<std::string>& preferred,
                      std::string_view where) {
  const std::vector<Interpretation> best = best_interpretations(column);
  if (!has_few_words(best[0])) {
    fail(where, "the column '", column.name, best[0].mixes_units ? "' mixes units, as in " : "' holds ",
         excerpt(best[0].odd), "; expected numbers", best[0].mixes_units ? " in one unit" : "");
  }
  const Interpretation& found = choose_interpretation(column, best, preferred, where);
  std::vector<double> numbers;
  numbers.reserve(column.codes.size());
  for (const int32_t code : column.codes) numbers.push_back(code == kMissingCode ? NAN : found.values[code]);
  Column result = Column::of_doubles(column.name, column.role, 1, std::move(numbers));
  result.notation = found.notation;
  result.unit = found.unit;
  if (const int64_t odd = found.words + found.placeholders; odd > 0)
    result.remark = concat(counted(odd, "odd cell"), " such as ", excerpt(found.odd), " counted as missing");
  return result;
}

Column to_numbers(const Column& column, const std::vector<std::string>& preferred, std::string_view where) {
  const bool plain =
      std::all_of(column.categories.begin(), column.categories.end(), [](const std::string& text) {
        return text == "true" || text == "false" || spells_missing(text) ||
               std::isfinite(parse_number(text).value_or(NAN));
      });
  return plain ? as_numbers(column, where) : parse_notation(column, preferred, where);
}

bool names_a_time(std::string_view name) {
  const std::string word = lower_case(name);
  return word.find("time") != word.npos || word.find("date") != word.npos || word == "ts" || word == "t" ||
         word.ends_with("_ts") || word.ends_with("_at");
}

void read_numbers_as_dates(Column& column) {
  if (column.categorical || column.width != 1 || !column.notation.empty()) return;
  for (const auto read : {days_of_unix_time, days_of_digits}) {
    std::vector<double> days;
    for (int64_t row = 0; row < column.rows(); ++row) {
      const std::optional<double> day = std::isnan(column.exact(row)) ? NAN : read(column.exact(row));
      if (!day) break;
      days.push_back(*day);
    }
    if (std::ssize(days) < column.rows()) continue;
    column = Column::of_doubles(column.name, column.role, 1, std::move(days));
    column.notation = kDayFirst;
    return;
  }
}

std::vector<std::string> chosen_notations(const std::map<std::string, std::string>& options) {
  std::vector<std::string> notations;
  for (const auto& [name, value] : options) {
    if (name != "decimal" && name != "dates") continue;
    notations.emplace_back(value == "." ? kPointNotation : value == "," ? kCommaNotation : lower_case(value));
  }
  return notations;
}

}  // namespace napgnn
