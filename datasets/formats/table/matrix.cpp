// Adjacency matrices as tables, with or without the names of the nodes.

#include "datasets/formats/table/matrix.hpp"

#include <cmath>
#include <tuple>

#include "datasets/formats/common/matrix_graph.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/endpoints.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace formats::matrix {
namespace {

/// Where the cells start, and the names above them.
struct Layout {
  bool header = false, row_names = false;
  size_t size = 0;
  std::vector<std::string> names;
};

/// NaN for an empty cell. Nothing if it is no cell of a matrix.
std::optional<double> cell_value(std::string_view text) {
  if (text.size() == 1 && is_digit(text[0])) return text[0] - '0';
  std::string word = lower_case(text);
  if (spells_missing(text) || word == "-" || word == ".") return NAN;
  if (word == "true" || word == "x" || word == "false") return word == "false" ? 0 : 1;
  std::replace(word.begin(), word.end(), ',', '.');
  const std::optional<double> value = parse_number(word);
  return value && std::isinf(*value) ? NAN : value;  // No path, in a table of distances.
}

/// R makes "X1" or "V1" of "1", and "New.York" of "New York", above a column.
std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key,
                [](char letter) { return !is_letter(letter) && !is_digit(letter) && (letter & 0x80) == 0; });
  return key.size() > 1 && (key[0] == 'x' || key[0] == 'v') && is_digit(key[1]) ? key.substr(1) : key;
}

bool holds_cells(const TableStart& table, const Layout& layout) {
  return std::all_of(
      table.rows.begin() + int{layout.header}, table.rows.end(), [&](const TableStart::Row& row) {
        return row.fields.size() <= layout.size + int{layout.row_names} &&
               std::all_of(row.fields.begin() + int{layout.row_names}, row.fields.end(),
                           [](const std::string& text) { return cell_value(text).has_value(); });
      });
}

/// The rows are named as the columns are.
std::optional<Layout> named_layout(const TableStart& table) {
  const TableStart::Names& first = table.rows[0].fields;
  if (first.size() < 3 || table.rows.size() < 3 || parse_number(first[0])) return std::nullopt;
  Layout layout = {true, true, first.size() - 1, {first.begin() + 1, first.end()}};
  std::multiset<std::string> keys;
  for (const std::string& name : layout.names) keys.insert(name_key(name));
  // A few slips leave it a matrix, so that they are named as its faults.
  int64_t named = 0, cells = 0;
  for (auto row = table.rows.begin() + 1; row != table.rows.end(); ++row) {
    named += keys.extract(name_key(row->fields[0])) ? 1 : -1;
    for (size_t i = 1; i < row->fields.size(); ++i) cells += cell_value(row->fields[i]) ? 1 : -1;
  }
  const bool all_named = named == std::ssize(table.rows) - 1;
  if (named <= 0 || cells < 0 || (!all_named && (!first[0].empty() || 2 * keys.size() > layout.size)))
    return std::nullopt;
  const bool above_numbers = parse_number(first[1]) || parse_number(first[2]);
  if (layout.size == 2 && !first[0].empty() && above_numbers)
    return std::nullopt;  // As "a 1 2" may be an edge.
  return layout;
}

/// A square of numbers. A small one may as well be an edge list, so it needs a sign of being a matrix.
std::optional<Layout> square_layout(const TableStart& table, bool sure) {
  constexpr size_t kPlainlyWide = 6;
  const TableStart::Names& first = table.rows[0].fields;
  const size_t size = table.width;
  if (const Layout beside = {false, true, size - 1};
      sure && table.rows.size() == beside.size && holds_cells(table, beside))
    return beside;
  const bool header = table.rows.size() == size + 1 || !cell_value(first[0]) || !cell_value(first.back());
  Layout layout = {header, false, size, header ? first : TableStart::Names()};
  const size_t rows = table.rows.size() - int{header};
  if (sure) return layout;
  const bool whole = table.rows.size() < TableStart::kSampledRows;
  if (size < 3 || (whole ? rows != size : rows > size) ||
      (header && (first.size() != size || names_ends(first))) || !holds_cells(table, layout))
    return std::nullopt;
  const auto at = [&](size_t i, size_t j) {
    const TableStart::Names& row = table.rows[i + int{header}].fields;
    return j < row.size() ? cell_value(row[j]).value_or(NAN) : NAN;
  };
  bool flags = true, symmetric = true, hollow = true, counts_up = header && cell_value(first[0]);
  for (size_t i = 0; i < rows; ++i) {
    hollow = hollow && !(std::abs(at(i, i)) > 0);
    counts_up =
        counts_up && plain_integer(first[i]) == plain_integer(first[0]).value_or(0) + static_cast<int64_t>(i);
    for (size_t j = 0; j < rows; ++j) {
      flags = flags && (at(i, j) == 0 || at(i, j) == 1);
      symmetric = symmetric && at(i, j) == at(j, i);
    }
  }
  if (header && cell_value(first[0]) && !counts_up) return std::nullopt;
  return flags || (symmetric && size > 3) || hollow || (!header && size >= kPlainlyWide)
             ? std::optional(layout)
             : std::nullopt;
}

/// For each column of cells, the row that has its name.
std::vector<int32_t> rows_of_columns(const TextFile& file, const Layout& layout,
                                     const std::vector<std::string>& row_names) {
  std::multimap<std::string, int32_t> exact, loose;
  for (int32_t row = 0; row < std::ssize(row_names); ++row) {
    exact.emplace(row_names[row], row);
    loose.emplace(name_key(row_names[row]), row);
  }
  const bool all_exact = std::all_of(layout.names.begin(), layout.names.end(),
                                     [&](const std::string& name) { return exact.contains(name); });
  std::vector<int32_t> rows;
  for (const std::string& name : layout.names) {
    auto& by_name = all_exact ? exact : loose;
    const std::string key = all_exact ? name : name_key(name);
    const auto found = by_name.lower_bound(key);
    if (found == by_name.end() || found->first != key)
      fail(file.place(), "the adjacency matrix has a column ", excerpt(name), ", and no such row");
    rows.push_back(by_name.extract(found).mapped());
  }
  return rows;
}

/// Whether the last row and column are totals, as a pivot table has.
bool has_margins(const std::vector<MatrixEntry>& entries, const std::vector<std::string>& names) {
  if (names.empty() || (!names_summary(names.back()) && lower_case(names.back()) != "all")) return false;
  const int64_t last = std::ssize(names) - 1;
  double inside = 0;
  double margin = 0;
  for (const MatrixEntry& entry : entries) {
    if (entry.row < last) (entry.column < last ? inside : margin) += entry.value;
  }
  return std::abs(inside - margin) <= 1e-3 * std::abs(inside);
}

Dataset read_cells(const TextFile& file, const TableStart& table, const Layout& layout,
                   const Notify& notify) {
  std::vector<MatrixEntry> entries;
  std::vector<std::string> row_names;
  int32_t rows = 0;
  std::array<bool, 2> filled = {};  // Above the diagonal, and below it.
  Records records = table.records();
  if (layout.header) records.next();
  for (; table.next_row(records); ++rows) {
    const std::vector<Records::Field>& fields = records.fields();
    if (layout.row_names) row_names.emplace_back(fields[0].text);
    for (int32_t column = 0; column + int{layout.row_names} < std::ssize(fields); ++column) {
      const std::string_view text = fields[column + int{layout.row_names}].text;
      const std::optional<double> value = cell_value(text);
      if (!value || std::isinf(static_cast<float>(*value)))
        file.fail_at(records.position(), "the adjacency matrix holds ", excerpt(text), "; expected a number");
      if (std::isnan(*value)) continue;
      if (static_cast<size_t>(column) >= layout.size)
        file.fail_at(records.position(), "the row is longer than the ", layout.size,
                     " columns of the adjacency matrix");
      if (column != rows) filled[column < rows ? 1 : 0] = true;
      if (*value != 0) entries.push_back({rows, column, *value});
    }
    if (table.delimiter == ' ' && fields.size() != layout.size + int{layout.row_names})
      file.fail_at(records.position(), "the row is not as long as the ", layout.size,
                   " columns of the adjacency matrix");
  }
  if (static_cast<size_t>(rows) != layout.size)
    fail(file.place(), "it looks like an adjacency matrix, but has ", counted(rows, "row"), " and ",
         layout.size, " columns");
  if (layout.row_names && layout.header) {
    const std::vector<int32_t> order = rows_of_columns(file, layout, row_names);
    for (MatrixEntry& entry : entries) entry.column = order[entry.column];
  }
  if (layout.row_names && has_margins(entries, row_names)) {
    std::erase_if(entries, [&](const MatrixEntry& one) { return std::max(one.row, one.column) == rows - 1; });
    notify(concat(file.place(), ": left out: the row and the column ", excerpt(row_names.back()),
                  ", which sum up the others"));
    row_names.resize(--rows);
  }
  Dataset data = graph_of_matrix(std::move(entries), rows);
  // People fill in one half of a symmetric matrix, and leave the other empty.
  const bool has_zeros =
      std::any_of(table.rows.begin() + int{layout.header}, table.rows.end(), [](const TableStart::Row& row) {
        return std::count(row.fields.begin() + 1, row.fields.end(), "0") > 0;
      });
  if (filled[0] != filled[1] && has_zeros) data.directed = false;
  drop_plain_ids(data.node_ids = layout.row_names ? row_names : layout.names);
  if (layout.header && !layout.row_names && layout.names.size() != layout.size)
    fail(file.place(), "some columns of the adjacency matrix have no name");
  return data;
}

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  const TextFile file = open_text(input);
  const TableStart table(
      file, options, [](const TableStart::Names& /*names*/) { return false; }, notify);
  const std::optional<Layout> named = named_layout(table);
  return read_cells(file, table, named ? *named : square_layout(table, true).value_or(Layout()), notify);
}

}  // namespace

Format format() { return {"matrix", nullptr, read}; }

}  // namespace formats::matrix

std::optional<Dataset> read_if_matrix(const TextFile& file, const TableStart& table, const Notify& notify) {
  using namespace formats::matrix;
  std::optional<Layout> layout = named_layout(table);
  if (!layout) layout = square_layout(table, false);
  if (!layout) return std::nullopt;
  if (!layout->row_names)
    notify(file.place() + ": it is read as an adjacency matrix; give --from edgelist if its rows are edges");
  return read_cells(file, table, *layout, notify);
}

}  // namespace napgnn
