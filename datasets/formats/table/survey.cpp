#include "datasets/formats/table/survey.hpp"

#include <cmath>
#include <numeric>

#include "datasets/graph/dates.hpp"

namespace napgnn {

std::vector<Survey> survey(const TableStart& table, const Columns& columns, int64_t rows) {
  std::vector<Survey> all(table.width);
  std::string storage;
  for (Records records = table.records(); rows-- > 0 && table.next_row(records);) {
    for (const size_t i : columns) {
      if (i < records.fields().size() && !records.fields()[i].text.empty())
        all[i].distinct.push_back(std::hash<std::string_view>()(table.id(records.fields()[i], storage)));
    }
  }
  for (const size_t i : columns) {
    std::vector<size_t>& hashes = all[i].distinct;
    all[i].count = hashes.size();
    all[i].numbers = mostly(table, i, [](const std::string& text) { return parse_number(text).has_value(); });
    std::sort(hashes.begin(), hashes.end());
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  }
  return all;
}

Columns first_columns(size_t count) {
  Columns columns(std::min(count, kMostSurveyedColumns));
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

bool is_date(std::string_view text) {
  std::string shape(text.substr(0, text.find_first_of(" T")));
  for (char& letter : shape) letter = is_digit(letter) ? '9' : letter == '/' || letter == '.' ? '-' : letter;
  return shape == "9999-99-99" || shape == "99-99-9999";
}

bool is_fraction(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  const double number = parse_number(text).value_or(0);
  return number != std::floor(number);
}

bool holds_unix_times(const TableStart& table, size_t column) {
  const auto is_other = [column](const TableStart::Row& row) {
    const double value = column < row.fields.size() ? parse_number(row.fields[column]).value_or(0) : 0;
    return value > 0 && !days_of_unix_time(value);
  };
  // So round a number is more likely an amount.
  const auto is_time = [](const std::string& text) {
    const double value = parse_number(text).value_or(0);
    return std::fmod(value, value > 1e11 ? 1e9 : 1e6) != 0 && value > 0;
  };
  return mostly(table, column, is_time) && std::none_of(table.rows.begin(), table.rows.end(), is_other);
}

bool may_hold_ids(const TableStart& table, size_t column) {
  return mostly(table, column, [](const std::string& text) { return !is_fraction(text) && !is_date(text); });
}

TableStart::Names words_of(std::string_view name) {
  std::string spaced;
  char last = 0;
  for (const char letter : name) {
    const bool camel = last >= 'a' && last <= 'z' && letter >= 'A' && letter <= 'Z';
    if (camel || is_digit(letter) != is_digit(last)) spaced += ' ';
    spaced += is_letter(letter) || is_digit(letter) || (letter & 0x80) != 0 ? letter : ' ';
    last = letter;
  }
  TableStart::Names words = split_at(lower_case(spaced), ' ');
  std::erase(words, "");
  return words;
}

}  // namespace napgnn
