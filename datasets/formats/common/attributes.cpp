#include "datasets/formats/common/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/array.hpp"

namespace napgnn {
namespace {

constexpr int64_t kBytesForEachSlot = sizeof(double) + sizeof(float);

/// Points at a kind, which its text follows. Null for a row with no value.
using CellPointer = const char*;

Cell kind_of(CellPointer cell) { return static_cast<Cell>(*cell); }
std::string_view text_of(CellPointer cell) { return cell + 1; }
bool from_table(CellPointer cell) { return kind_of(cell) >= Cell::kField; }

template <class Visit>
void for_each_cell(const std::string& cells, Visit visit) {
  for (size_t at = 0; at < cells.size(); at += text_of(&cells[at]).size() + 2) visit(&cells[at]);
}

/// NaN for "nan".
std::optional<double> exact_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) return std::nullopt;
  const std::optional<double> value = parse_number(text);
  if (!value || std::isinf(static_cast<float>(*value))) return std::nullopt;
  if (std::abs(*value) >= 0x1p53 && std::all_of(digits.begin(), digits.end(), is_digit) &&
      digits != "9007199254740992") {
    return std::nullopt;
  }
  return value;
}

/// A number with this decimal mark, and perhaps marks between groups of three digits.
std::optional<double> local_number(std::string_view text, char decimal) {
  if (decimal == '.' || text.find('.') == text.npos) {
    if (const std::optional<double> value = exact_number(text)) return value;
  }
  std::string plain;
  if (text.starts_with('-') || text.starts_with('+')) plain = text.substr(0, 1), text.remove_prefix(1);
  const auto take_digits = [&] {
    const size_t count = std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
    plain.append(text.substr(0, count));
    text.remove_prefix(count);
    return count;
  };
  const bool zero = text.starts_with('0');
  const size_t leading = take_digits();
  for (const std::string_view mark : {decimal == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
    while (text.starts_with(mark)) {
      text.remove_prefix(mark.size());
      if (zero || leading == 0 || leading > 3 || take_digits() != 3) return std::nullopt;
    }
  }
  if (text.starts_with(decimal)) plain += '.', text.remove_prefix(1);
  return text.find('.') == text.npos ? exact_number(plain.append(text)) : std::nullopt;
}

std::optional<double> cell_number(CellPointer cell, char decimal, bool in_text = false) {
  if (cell == nullptr) return NAN;
  if (kind_of(cell) == Cell::kValue || (in_text && kind_of(cell) == Cell::kText))
    return exact_number(text_of(cell));
  if (!from_table(cell)) return std::nullopt;
  const std::string_view text = trimmed(text_of(cell));
  if (const std::optional<double> value = local_number(text, decimal)) return value;
  return spells_missing(text) ? std::optional<double>(NAN) : std::nullopt;
}

/// Which decimal marks a table's column allows.
struct Marks {
  bool point = true, comma = true;
  CellPointer doubtful = nullptr;  ///< A value such as 1,234, which is a number with either mark.
  size_t doubtful_index = 0;
};

Marks find_marks(const std::string& cells) {
  Marks marks;
  size_t index = 0;
  for_each_cell(cells, [&](CellPointer cell) {
    ++index;
    if ((!marks.point && !marks.comma) || text_of(cell).find_first_of(".,") == std::string::npos) return;
    marks.point = marks.point && from_table(cell) && cell_number(cell, '.');
    marks.comma = marks.comma && from_table(cell) && cell_number(cell, ',');
    if (marks.doubtful == nullptr) marks.doubtful = cell, marks.doubtful_index = index - 1;
  });
  if (!marks.point || !marks.comma) marks.doubtful = nullptr;
  return marks;
}

/// A value such as 1.224 that stands among whole numbers such as 681, where every point has three digits
/// after it.
CellPointer find_thousands_point(const std::string& cells) {
  CellPointer found = nullptr;
  int hundreds = 0;
  int thousands = 0;
  for (size_t at = 0; at < cells.size(); at += text_of(&cells[at]).size() + 2) {
    const std::string_view text = text_of(&cells[at]);
    const double value = std::abs(cell_number(&cells[at], ',').value_or(HUGE_VAL));
    const bool pointed = text.find('.') != text.npos;
    if (!from_table(&cells[at]) || std::isinf(value) || (value >= 1000) != pointed) return nullptr;
    hundreds += !pointed && value >= 100 ? 1 : 0;
    if (pointed && ++thousands == 1) found = &cells[at];
  }
  return hundreds > 0 && thousands > 1 ? found : nullptr;
}

std::string place_of(const Attributes::Context& context, int64_t row) {
  return context.place_of_row ? context.place_of_row(row) : context.place;
}

/// Each column's decimal mark: the one that it allows, or else the one that the other columns use.
std::vector<char> choose_decimals(const std::vector<Attributes::Values>& columns, const std::string& unit,
                                  const Attributes::Context& context) {
  const char given = context.options.decimal;
  std::vector<char> decimals(columns.size(), given == 0 ? '.' : given);
  const auto has_comma = [](const auto& column) { return column.cells.find(',') != std::string::npos; };
  const auto ask = [](const std::string& place, CellPointer cell, const std::string& column) {
    fail(place, excerpt(text_of(cell)), " in the column '", column,
         "' may have a decimal mark or a thousands mark; give --decimal point or --decimal comma");
  };
  const bool suspects_commas = context.semicolons && context.options.follows_conventions();
  if (given != 0) return decimals;
  if (!suspects_commas && std::none_of(columns.begin(), columns.end(), has_comma)) {
    for (const Attributes::Values& column : columns) {
      if (!context.options.follows_conventions() || column.cells.find('.') == std::string::npos) continue;
      if (const CellPointer cell = find_thousands_point(column.cells)) ask(context.place, cell, column.name);
    }
    return decimals;
  }
  std::vector<Marks> all(columns.size());
  bool points = false;
  bool commas = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (context.options.text_columns.contains(text_column_key(unit, columns[i].name))) continue;
    all[i] = find_marks(columns[i].cells);
    points = points || (all[i].point && !all[i].comma);
    commas = commas || (all[i].comma && !all[i].point);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (all[i].comma && !all[i].point) decimals[i] = ',';
    if (all[i].doubtful == nullptr) continue;
    // A mark is a decimal one where the file shows that it uses that mark, and no other, for decimals.
    const bool comma = has_comma(columns[i]);
    if (comma && !points && (commas || context.semicolons)) {
      decimals[i] = ',';
    } else if (comma || commas || (suspects_commas && !points)) {
      ask(place_of(context, columns[i].rows[all[i].doubtful_index]), all[i].doubtful, columns[i].name);
    }
  }
  return decimals;
}

/// The items of a vector in one cell: [1, 2], c(1, 2), [1 2], "0.5, 1.5" or 1;2. Empty if it is more likely
/// something else, as 1,5 and 555 123 4567 are.
std::vector<std::string> vector_items(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("c(")) text.remove_prefix(1);
  const size_t bracket = text.empty() ? text.npos : std::string_view("[({").find(text.front());
  const bool bracketed = bracket != text.npos && text.size() > 1 && text.back() == "])}"[bracket];
  if (bracketed) text = text.substr(1, text.size() - 2);
  const char mark = text.find(';') != text.npos ? ';' : text.find(',') != text.npos ? ',' : ' ';
  std::string spaced(text);
  std::replace_if(spaced.begin(), spaced.end(), is_line_end, ' ');
  std::vector<std::string> items = split_at(spaced, mark);
  if (mark == ' ') std::erase(items, "");
  const bool plain = bracketed || mark == ';' || text.find(", ") != text.npos ||
                     (mark == ' ' && text.find('.') != text.npos) || items.size() > 3 ||
                     (mark == ',' && items.size() == 3 && items[2].size() != 3);
  return plain ? items : std::vector<std::string>();
}

std::optional<Column> list_column(const std::string& name, const std::vector<CellPointer>& cells,
                                  const Attributes::Context& context) {
  std::vector<double> numbers;
  size_t width = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row] == nullptr) continue;
    std::string_view text = text_of(cells[row]);
    const bool is_list = kind_of(cells[row]) == Cell::kList;
    const bool is_string = kind_of(cells[row]) == Cell::kString && !text.starts_with('[');
    if (!is_list && (is_string || !context.options.follows_conventions())) return std::nullopt;
    if (!is_list && spells_missing(text)) continue;
    if (is_list && text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    const std::vector<std::string> items = is_list ? split_at(text, ',') : vector_items(text);
    if (items.size() < 2 || (width != 0 && items.size() != width)) return std::nullopt;
    if (width == 0)
      require_memory(context.place, static_cast<int64_t>(cells.size() * items.size()) * kBytesForEachSlot);
    width = items.size();
    numbers.resize(row * width, NAN);
    for (const std::string& item : items) {
      const std::string_view word = trimmed(item);
      const std::optional<double> value = word == "null" || word == "NA" ? NAN : exact_number(word);
      if (!value) return std::nullopt;
      numbers.push_back(*value);
    }
  }
  if (width == 0) return std::nullopt;
  numbers.resize(cells.size() * width, NAN);
  return Column::of_doubles(name, Role::kAttribute, static_cast<int64_t>(width), std::move(numbers));
}

Column text_column(const std::string& name, const std::vector<CellPointer>& cells,
                   const Attributes::Context& context) {
  CategoryBuilder builder;
  int64_t missing = 0;
  std::string_view spelling;
  bool has_words = false;
  for (const CellPointer cell : cells) {
    std::string_view text = cell == nullptr ? "" : text_of(cell);
    if (cell != nullptr && kind_of(cell) == Cell::kField) {
      if (text == "True" || text == "TRUE") text = "true";
      if (text == "False" || text == "FALSE") text = "false";
      if (text != "None" && spells_missing(text)) ++missing, spelling = text, text = "";
    }
    has_words = has_words || !(text.empty() || text == "true" || text == "false");
    builder.add(text);
  }
  // Beside true and false, it can mean nothing else.
  if (missing > 0 && has_words) {
    context.notify(concat(context.place, ": in the column '", name, "', ", excerpt(spelling),
                          " is read as missing (", counted(missing, "value"),
                          "); put it in quotes to keep it"));
  }
  return std::move(builder).finish(name, Role::kAttribute);
}

/// As in "12 km", "5%" and "$3".
bool has_unit(std::string_view text) {
  if (text.starts_with('$') || text.starts_with("€") || text.starts_with("£")) return is_digit(text.back());
  const size_t unit = text.find_first_not_of("0123456789.,-");
  return is_digit(text[0]) && unit != text.npos && (text[unit] == ' ' || text[unit] == '%') &&
         !is_digit(text.back());
}

/// A few words among weights, or weights with units, are more likely slips than categories.
void check_weights(const std::string& name, const std::vector<CellPointer>& cells, size_t stray, char decimal,
                   const Attributes::Context& context) {
  if (lower_case(name) != kWeightName || !from_table(cells[stray])) return;
  int64_t balance = 0;
  for (const CellPointer cell : cells) {
    const std::optional<double> value = cell_number(cell, decimal);
    balance += !value ? (has_unit(text_of(cell)) ? 1 : -1) : std::isnan(*value) ? 0 : 1;
  }
  if (balance <= 0) return;
  fail(place_of(context, static_cast<int64_t>(stray)), "the weight is ", excerpt(text_of(cells[stray])),
       "; expected a finite number, or give --categorical ", name);
}

}  // namespace

std::string text_column_key(std::string_view unit, std::string_view name) {
  return std::string(unit).append(" ").append(lower_case(name));
}

size_t Attributes::column(std::string_view name) {
  if (name.empty()) name = "unnamed";
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  columns_.push_back({std::string(name)});
  return numbers_.emplace(name, columns_.size() - 1).first->second;
}

void Attributes::set(size_t column, int64_t row, Cell kind, std::string_view text) {
  Values& values = columns_[column];
  values.rows.push_back(static_cast<uint32_t>(row));
  values.cells.push_back(static_cast<char>(kind));
  values.cells.append(text).push_back('\0');
}

std::vector<Column> Attributes::finish(int64_t rows, const Context& context) && {
  // Columns are dense, so a file in which every node has an attribute of its own grows quadratically.
  require_memory(
      concat(context.place, ": with ", columns_.size(), " attributes for each of ", rows, " ", unit_, "s"),
      rows * std::ssize(columns_) * kBytesForEachSlot);
  const std::vector<char> decimals = choose_decimals(columns_, unit_, context);
  std::vector<Column> columns;
  std::vector<CellPointer> cells;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Values values = std::move(columns_[i]);
    cells.assign(rows, nullptr);
    auto row = values.rows.begin();
    for_each_cell(values.cells, [&](CellPointer cell) { cells[*row++] = cell[1] == '\0' ? nullptr : cell; });
    if (context.options.text_columns.contains(text_column_key(unit_, values.name))) {
      columns.push_back(text_column(values.name, cells, context));
      continue;
    }
    const std::string name = lower_case(values.name);
    // These may become ids, which are kept as they are spelled.
    const bool in_text = context.options.follows_conventions() && name != "label" && name != "name" &&
                         name != "key" && name != "id";
    std::vector<double> numbers;
    numbers.reserve(rows);
    for (const CellPointer cell : cells) {
      const std::optional<double> value = cell_number(cell, decimals[i], in_text);
      if (!value) break;
      numbers.push_back(*value);
    }
    if (numbers.size() == cells.size()) {
      columns.push_back(Column::of_doubles(values.name, Role::kAttribute, 1, std::move(numbers)));
    } else if (std::optional<Column> lists = list_column(values.name, cells, context)) {
      columns.push_back(std::move(*lists));
    } else {
      if (unit_ == "edge") check_weights(values.name, cells, numbers.size(), decimals[i], context);
      columns.push_back(text_column(values.name, cells, context));
    }
  }
  return columns;
}

}  // namespace napgnn
