#include "datasets/graph/columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/text.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/notation.hpp"

namespace napgnn {
namespace {

constexpr std::string_view kFreeText = "text with ";

template <class T>
std::vector<T> gather(const std::vector<T>& values, int64_t width, const std::vector<int64_t>& rows, T fill) {
  std::vector<T> result(rows.size() * width, fill);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNewRow) std::copy_n(values.data() + rows[i] * width, width, result.data() + i * width);
  }
  return result;
}

}  // namespace

const std::vector<std::string>& role_names() {
  static const std::vector<std::string> names = {"feature", "label",     "flag_label",
                                                 "weight",  "attribute", "type"};
  return names;
}

void select_rows(Column& column, const std::vector<int64_t>& rows, float fill) {
  if (column.categorical) {
    column.codes = gather(column.codes, 1, rows, kMissingCode);
    return;
  }
  if (column.role == Role::kWeight) fill = 1;
  column.numbers = gather(column.numbers, column.width, rows, fill);
  if (!column.doubles.empty()) column.doubles = gather(column.doubles, column.width, rows, double{fill});
}

int64_t node_named(const Dataset& data, const std::string& name) {
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    if (id_at(data.node_ids, node) == name) return node;
  }
  // Many formats number their nodes, and keep the names that people know in a column.
  std::vector<int64_t> found;
  for (const Column& column : data.node_columns) {
    const auto code = std::ranges::find(column.categories, name) - column.categories.begin();
    for (int64_t node = 0; node < std::ssize(column.codes); ++node) {
      if (column.codes[node] == code && (found.empty() || found.front() != node)) found.push_back(node);
    }
  }
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    fail_usage(data.source, " has several nodes called '", name, "'; give an id, such as '",
               id_at(data.node_ids, found[0]), "' or '", id_at(data.node_ids, found[1]), "'");
  }
  fail_usage(data.source, " has no node '", name, "'",
             data.num_nodes() > 0 ? concat("; its first is '", id_at(data.node_ids, 0), "'") : "");
}

int64_t feature_width(const std::vector<Column>& columns) {
  int64_t width = 0;
  for (const Column& column : columns) {
    if (column.role != Role::kFeature) continue;
    const bool counts_as_one =
        column.categorical && (column.name.starts_with(kCodePrefix) || looks_like_numbers(column));
    width += counts_as_one ? 1 : column.encoded_width();
  }
  return width;
}

bool holds_only_flags(const std::vector<float>& numbers) {
  return std::all_of(numbers.begin(), numbers.end(),
                     [](float value) { return value == 0 || value == 1 || std::isnan(value); });
}

int64_t count_missing(const Column& column) {
  return std::count(column.codes.begin(), column.codes.end(), kMissingCode) +
         std::count_if(column.numbers.begin(), column.numbers.end(),
                       [](float value) { return std::isnan(value); });
}

std::string value_text(const Column& column, int64_t row) {
  if (column.categorical)
    return column.codes[row] == kMissingCode ? "" : column.categories[column.codes[row]];
  return std::isnan(column.numbers[row]) ? "" : number_text(column.exact(row));
}

Column as_categories(const Column& column) {
  if (column.categorical) return column;
  CategoryBuilder builder;
  for (int64_t row = 0; row < column.rows(); ++row) builder.add(value_text(column, row));
  return std::move(builder).finish(column.name, column.role);
}

Column as_numbers(const Column& column, std::string_view where) {
  if (!column.categorical) return column;
  std::vector<double> values;
  for (const std::string& text : column.categories) {
    const std::optional<double> value = text == "true" ? 1 : text == "false" ? 0 : parse_number(text);
    if (!value && !spells_missing(text))
      fail(where, "the column '", column.name, "' holds ", excerpt(text), "; expected numbers");
    values.push_back(value.value_or(NAN));
  }
  std::vector<double> numbers;
  numbers.reserve(column.codes.size());
  for (const int32_t code : column.codes) numbers.push_back(code == kMissingCode ? NAN : values[code]);
  return Column::of_doubles(column.name, column.role, 1, std::move(numbers));
}

void rename_categories(Column& column, const std::vector<std::string>& names) {
  CategoryBuilder builder;
  for (const int32_t code : column.codes) builder.add(code == kMissingCode ? "" : names[code]);
  Column renamed = std::move(builder).finish(column.name, column.role);
  column.categories = std::move(renamed.categories);
  column.codes = std::move(renamed.codes);
}

std::optional<bool> truth_of(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "1" || word == "1.0" || word == "true" || word == "yes" || word == "y") return true;
  if (word == "0" || word == "0.0" || word == "false" || word == "no" || word == "n") return false;
  return std::nullopt;
}

bool is_two_valued(const std::vector<std::string>& categories) {
  std::set<std::optional<bool>> values;
  for (const std::string& category : categories) {
    if (!*values.insert(truth_of(category)).first) return false;
  }
  return values.size() == 2;
}

std::string truth_key(std::string_view text) {
  const std::optional<bool> truth = truth_of(text);
  return !truth ? folded(text) : *truth ? "1" : "0";
}

void merge_spellings(Column& column) {
  const auto key = is_two_valued(column.categories) ? truth_key : folded;
  std::vector<int64_t> counts(column.categories.size());
  for (const int32_t code : column.codes) {
    if (code != kMissingCode) ++counts[code];
  }
  std::vector<std::string> keys;
  std::map<std::string, size_t> commonest;
  for (size_t i = 0; i < counts.size(); ++i) {
    size_t& best = commonest.emplace(keys.emplace_back(key(column.categories[i])), i).first->second;
    if (counts[i] > counts[best]) best = i;
  }
  if (commonest.size() == counts.size()) return;
  const std::vector<std::string> spellings = column.categories;
  rename_categories(column, keys);  // So that their order does not follow the counts.
  for (std::string& name : column.categories) name = spellings[commonest.at(name)];
  column.remark = concat(counts.size(), " spellings read as ", commonest.size(), " values");
}

void drop_unused_categories(Column& column) {
  std::vector<bool> used(column.categories.size());
  for (const int32_t code : column.codes) {
    if (code != kMissingCode) used[code] = true;
  }
  std::vector<int32_t> places(used.size());
  std::vector<std::string> kept;
  for (size_t i = 0; i < used.size(); ++i) {
    places[i] = static_cast<int32_t>(kept.size());
    if (used[i]) kept.push_back(std::move(column.categories[i]));
  }
  for (int32_t& code : column.codes) code = code == kMissingCode ? code : places[code];
  column.categories = std::move(kept);
}

Column join_numbers(std::string name, Role role, const std::vector<const Column*>& columns) {
  int64_t width = 0;
  for (const Column* column : columns) width += column->width;
  const int64_t rows = columns.front()->rows();
  std::vector<double> numbers;
  numbers.reserve(rows * width);
  for (int64_t row = 0; row < rows; ++row) {
    for (const Column* column : columns) {
      for (int64_t i = 0; i < column->width; ++i) numbers.push_back(column->exact(row * column->width + i));
    }
  }
  return Column::of_doubles(std::move(name), role, width, std::move(numbers));
}

Column* find_column(std::vector<Column>& columns, std::string_view name) {
  Column* similar = nullptr;
  for (Column& column : columns) {
    if (column.name == name) return &column;
    if (similar == nullptr && column.name.size() == name.size() &&
        lower_case(column.name) == lower_case(name))
      similar = &column;
  }
  return similar;
}

std::optional<Column> take_column(std::vector<Column>& columns, std::string_view name) {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [name](const Column& one) { return one.name == name; });
  if (found == columns.end()) return std::nullopt;
  Column column = std::move(*found);
  columns.erase(found);
  return column;
}

const Column* find_weight(const Dataset& data) {
  for (const Column& column : data.edge_columns) {
    if (column.role == Role::kWeight) return &column;
  }
  return nullptr;
}

void make_weight(Column& column, const std::string& place, const Notify& notify) {
  column.role = Role::kWeight;
  const int64_t missing = count_missing(column);
  if (missing == 0) return;
  const auto is_missing = [](double value) { return std::isnan(value); };
  std::replace_if(column.numbers.begin(), column.numbers.end(), is_missing, 1.F);
  std::replace_if(column.doubles.begin(), column.doubles.end(), is_missing, 1.);
  notify(concat(place, ": the weight is 1 where none is given (", counted(missing, "edge"), ")"));
}

std::string unfit_as_input(const Column& column) {
  constexpr int64_t kFewCategories = 16;
  constexpr int64_t kMostCategories = 1000;
  const std::string name = lower_case(column.name);
  if (name == "id" || name == "key" || name == "index" || name == "name" || name.starts_with("unnamed"))
    return "it names the rows";
  if (name.find("graphics.") != std::string::npos) return "it is for drawing";
  const int64_t present = column.rows() * column.width - count_missing(column);
  if (present == 0) return "it is empty";
  const int64_t distinct = column.encoded_width();
  const bool repeats =
      distinct < present && distinct <= std::clamp(present / 2, kFewCategories, kMostCategories);
  return !column.categorical || repeats ? "" : concat(kFreeText, counted(distinct, "different value"));
}

bool is_free_text(const Column& column) { return unfit_as_input(column).starts_with(kFreeText); }

void guess_roles(std::vector<Column>& columns, bool on_edges, const std::string& place,
                 const Notify& notify) {
  for (Column& column : columns) {
    column.role = unfit_as_input(column).empty() ? Role::kFeature : Role::kAttribute;
    column.role_is_guess = true;
  }
  if (!on_edges) return;
  for (const char* name : {kWeightName, "value"}) {
    Column* const column = find_column(columns, name);
    if (column == nullptr || column->role != Role::kFeature || column->categorical || column->width != 1)
      continue;
    return make_weight(*column, place, notify);
  }
}

std::vector<int64_t> id_order(const std::vector<std::string>& ids, int64_t first, int64_t end) {
  std::vector<int64_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  if (ids.empty()) return rows;
  std::stable_sort(rows.begin(), rows.end(), [&](int64_t a, int64_t b) {
    return ids[a].size() != ids[b].size() ? ids[a].size() < ids[b].size() : ids[a] < ids[b];
  });
  return rows;
}

bool are_integers(const std::vector<std::string>& ids) {
  return std::all_of(ids.begin(), ids.end(),
                     [](const std::string& id) { return plain_integer(id).has_value(); });
}

bool ids_count_from(const std::vector<std::string>& ids, int64_t first) {
  for (int64_t i = 0; i < std::ssize(ids); ++i) {
    if (plain_integer(ids[i]) != first + i) return false;
  }
  return !ids.empty() || first == 0;
}

std::vector<std::string> as_ids(const Column& column) {
  if (column.width != 1 || count_missing(column) > 0) return {};
  const Column names = as_categories(column);
  if (names.encoded_width() != names.rows()) return {};
  std::vector<std::string> ids;
  ids.reserve(names.codes.size());
  for (const int32_t code : names.codes) ids.push_back(names.categories[code]);
  return ids;
}

}  // namespace napgnn
