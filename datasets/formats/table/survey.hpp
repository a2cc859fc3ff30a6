#pragma once

// What the columns of a table hold, as evidence of what they mean.

#include <algorithm>

#include "datasets/formats/table/tables.hpp"

namespace napgnn {

using Columns = std::vector<size_t>;

/// So few values may be distinct, or be ids, by accident.
inline constexpr size_t kFewValues = 20;

// These bound the time that a choice takes on a long or a wide table.
inline constexpr int64_t kMostSurveyedRows = 100'000;
inline constexpr size_t kMostSurveyedColumns = 32;

struct Survey {
  std::vector<size_t> distinct;  ///< The sorted hashes of its values.
  size_t count = 0;              ///< With the repeats.
  bool numbers = false;

  bool is_unique() const { return distinct.size() * 10 >= count * 9; }

  size_t shared_with(const Survey& other) const {
    return std::count_if(distinct.begin(), distinct.end(), [&other](size_t hash) {
      return std::binary_search(other.distinct.begin(), other.distinct.end(), hash);
    });
  }
};

/// One for each column of the table, of which only `columns` are filled, from its first `rows`.
std::vector<Survey> survey(const TableStart& table, const Columns& columns, int64_t rows);

/// The first `count` columns, or as many of them as are surveyed.
Columns first_columns(size_t count);

/// Whether most of the column's sampled values are ones that `fits`.
template <class Test>
bool mostly(const TableStart& table, size_t column, const Test& fits) {
  const auto counts = [&](const TableStart::Row& row) {
    return column < row.fields.size() && !row.fields[column].empty() && fits(row.fields[column]);
  };
  return 2 * std::count_if(table.rows.begin(), table.rows.end(), counts) > std::ssize(table.rows);
}

/// As 2024-01-31 and 31/01/2024 are, perhaps with a time after them.
bool is_date(std::string_view text);

/// With either decimal mark.
bool is_fraction(std::string text);

bool holds_unix_times(const TableStart& table, size_t column);

/// Ids are seldom missing, and are neither dates nor fractions.
bool may_hold_ids(const TableStart& table, size_t column);

/// In lower case: nameOrig gives name and orig, and user_1 gives user and 1.
TableStart::Names words_of(std::string_view name);

}  // namespace napgnn
