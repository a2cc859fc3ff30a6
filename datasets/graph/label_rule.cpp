#include "datasets/graph/label_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

constexpr size_t kFewClasses = 20;
constexpr size_t kMostClasses = 1000;

using Tally = std::map<double, int64_t>;

/// How often each value occurs. Empty unless all are whole numbers.
Tally tally_whole_numbers(const Column& column) {
  Tally tally;
  for (int64_t row = 0; row < column.rows(); ++row) {
    const double value = column.exact(row);
    if (value > std::floor(value)) return {};
    if (!std::isnan(value)) ++tally[value];
  }
  return tally;
}

int64_t rows_from(const Tally& tally, double least) {
  return std::accumulate(tally.lower_bound(least), tally.end(), int64_t{0},
                         [](int64_t sum, const auto& entry) { return sum + entry.second; });
}

LabelVerdict::Kind kind_of_whole_numbers(const Tally& tally, const std::string& name) {
  using enum LabelVerdict::Kind;
  constexpr size_t kPlainlyFew = 6;
  const double least = tally.begin()->first;
  const double most = tally.rbegin()->first;
  const auto distinct = static_cast<double>(tally.size());
  const auto rows = static_cast<double>(rows_from(tally, least));
  const bool counts_up = std::abs(least) <= 1 && most - least < 2 * distinct;
  if (tally.size() > 2 && distinct == rows)
    return counts_up && tally.size() > kMostClasses ? kDoubtful : kNumbers;
  if (tally.size() <= kPlainlyFew) return kClasses;
  // Counts thin out towards their largest value, while the numbers of classes are in no such order.
  const bool thins_out = static_cast<double>(rows_from(tally, most - (most - least) / 4)) < rows / 20;
  if (tally.size() <= kFewClasses) return thins_out ? kDoubtful : kClasses;
  if (!counts_up) return kNumbers;
  const std::string word = lower_case(name);
  const bool named_so =
      word == "y" || word == "label" || word.ends_with("class") || word.ends_with("category");
  return named_so && !thins_out && tally.size() <= kMostClasses && 5 * distinct <= rows ? kClasses
                                                                                        : kDoubtful;
}

Column array_column(std::vector<double> values, int64_t width) {
  return Column::of_doubles(kLabelName, Role::kLabel, width, std::move(values));
}

}  // namespace

LabelVerdict judge_label(const Column& column) {
  using enum LabelVerdict::Kind;
  Tally tally = tally_whole_numbers(column);
  if (tally.empty()) return {kNumbers};
  const double least = tally.begin()->first;
  const double most = tally.rbegin()->first;
  const std::string label = concat("the label '", column.name, "' holds ");
  const std::string or_else =
      concat("--categorical ", column.name, " for classes, or --regression for a number");
  if (tally.size() == 3 && least == -1 && most == 1) {
    return {
        kDoubtful, std::nullopt,
        concat(label, "-1, 0 and 1, and -1 may be a class or mark rows with no label; give --unlabelled -1, ",
               or_else)};
  }
  const size_t distinct = tally.size();
  const bool marks = least < 0 && distinct > 2 && std::next(tally.begin())->first >= 0;
  if (marks) tally.erase(least);
  const LabelVerdict::Kind kind = kind_of_whole_numbers(tally, column.name);
  return {kind, marks && kind == kClasses ? std::optional(least) : std::nullopt,
          concat(label, distinct, " whole numbers from ", number_text(least), " to ", number_text(most),
                 ", which may be classes or amounts; give ", or_else)};
}

void mark_unlabelled(Column& column, const std::string& value) {
  const std::optional<double> number = parse_number(value);
  if (!column.categorical) {
    const auto is_mark = [&](auto one) { return number && one == static_cast<decltype(one)>(*number); };
    std::replace_if(column.numbers.begin(), column.numbers.end(), is_mark, NAN);
    std::replace_if(column.doubles.begin(), column.doubles.end(), is_mark, NAN);
    return;
  }
  std::vector<std::string> names = column.categories;
  for (std::string& name : names) {
    if (lower_case(name) == lower_case(value) || (number && parse_number(name) == number)) name.clear();
  }
  rename_categories(column, names);
}

Column label_of_array(std::vector<double> values, int64_t width, bool integers) {
  using enum LabelVerdict::Kind;
  Column column = array_column(std::move(values), width);
  if (width > 1) {
    Column flags = column;
    if (integers) mark_unlabelled(flags, "-1");
    flags.role = Role::kFlagLabel;
    return holds_only_flags(flags.numbers) ? flags : column;
  }
  const LabelVerdict verdict = judge_label(column);
  if (verdict.unlabelled) mark_unlabelled(column, number_text(*verdict.unlabelled));
  if (verdict.kind == kClasses) return as_categories(column);
  if (verdict.kind == kDoubtful) column.role = Role::kAttribute;
  return column;
}

bool classes_in_first_plan(const Column& column) {
  const Tally tally = tally_whole_numbers(column);
  if (tally.empty() || tally.size() > kMostClasses + 1) return false;
  const double least = tally.begin()->first;
  if (tally.size() > 2 && std::ssize(tally) == rows_from(tally, least)) return false;
  return tally.size() <= kFewClasses ||
         (std::abs(least) <= 1 && tally.rbegin()->first - least + 1 == static_cast<double>(tally.size()));
}

Column label_by_type(std::vector<double> values, bool integers) {
  constexpr size_t kMostFromReals = 100;
  Column column = array_column(values, 1);
  Tally tally = tally_whole_numbers(column);
  if (tally.size() == 2 && tally.contains(-1) && tally.contains(1)) return as_categories(column);
  const bool repeats = tally.size() < values.size() || values.size() <= 2;
  tally.erase(-1);
  const bool counts_up =
      tally.size() >= 2 && tally.size() <= kMostFromReals &&
      (tally.begin()->first == 0 || tally.begin()->first == 1) &&
      tally.rbegin()->first - tally.begin()->first + 1 == static_cast<double>(tally.size());
  if (!integers && !(repeats && counts_up)) return column;
  std::replace_if(
      values.begin(), values.end(), [](double value) { return value < 0; }, NAN);
  return as_categories(array_column(std::move(values), 1));
}

}  // namespace napgnn
