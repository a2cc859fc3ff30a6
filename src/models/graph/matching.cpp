#include "models/graph/matching.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/borrowed_numbers.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/target.hpp"

namespace napgnn {
namespace {

constexpr const char* kMisfit = "the model does not fit this data: ";

bool is_of_kind(const Column& column, const ColumnEncoding& encoding) {
  return column.categorical == encoding.categorical &&
         (column.categorical || column.width == encoding.width());
}

const Column* column_for(const std::vector<Column>& columns, const ColumnEncoding& encoding) {
  const auto found = std::find_if(columns.begin(), columns.end(), [&](const Column& one) {
    return one.name == encoding.name && !one.is_label();
  });
  return found == columns.end() ? nullptr : &*found;
}

void check_kind(const std::string& source, const std::string& what, const Column& column,
                const ColumnEncoding& encoding) {
  const auto kind = [](bool categorical, int64_t width) {
    return categorical ? "categories" : concat(width, width == 1 ? " number" : " numbers");
  };
  if (!is_of_kind(column, encoding)) {
    fail(source, kMisfit, "the ", what, " '", column.name, "' holds ", kind(column.categorical, column.width),
         "; the model was trained on ", kind(encoding.categorical, encoding.width()));
  }
}

}  // namespace

bool came_from_text(const ColumnEncoding& column) {
  return std::any_of(column.categories.begin(), column.categories.end(), [](const std::string& name) {
    const std::optional<double> number = parse_number(name);
    return !number || number_text(*number) != name;
  });
}

void conform(Column& column, const ColumnEncoding& expected, std::vector<std::string> notations,
             const std::string& source, const Notify& notify) {
  if (column.width != 1) return;
  own_numbers(column);
  if (column.categorical &&
      (!expected.categorical || (!came_from_text(expected) && looks_like_numbers(column)))) {
    notations.push_back(expected.notation);
    column = to_numbers(column, notations, source);
    if (!column.remark.empty())
      notify(concat(source, ": in the column '", column.name, "', ", column.remark));
  }
  if (!column.unit.empty() && !expected.unit.empty() &&
      lower_case(column.unit) != lower_case(expected.unit)) {
    fail(source, kMisfit, "the column '", column.name, "' is in ", excerpt(column.unit),
         "; the model was trained on ", excerpt(expected.unit), ", so convert it to that");
  }
  if (is_date_notation(expected.notation)) read_numbers_as_dates(column);
  if (expected.categorical) column = as_categories(column);
}

void conform_columns(std::vector<Column>& columns, const std::vector<ColumnEncoding>& inputs,
                     const std::vector<std::string>& notations, const std::string& source,
                     const Notify& notify) {
  for (const ColumnEncoding& expected : inputs) {
    Column* const column = find_column(columns, expected.name);
    if (column == nullptr || column->is_label()) continue;  // match_columns() says so.
    if (!is_input(*column)) column->remark.clear();
    conform(*column, expected, notations, source, notify);
    column->name = expected.name;
    if (column->role != Role::kType) column->role = Role::kFeature;
  }
}

void conform_inputs(Dataset& data, const Encoding& encoding, const std::vector<std::string>& notations,
                    const Notify& notify) {
  for (std::vector<Column>* columns : {&data.node_columns, &data.edge_columns}) {
    for (Column& column : *columns) {
      if (is_input(column) || (column.role == Role::kWeight && !encoding.edge_weights))
        column.role = Role::kAttribute;
    }
  }
  conform_columns(data.node_columns, encoding.node_inputs, notations, data.source, notify);
  conform_columns(data.edge_columns, encoding.edge_inputs, notations, data.source, notify);
  for (const auto& [columns, name] :
       {std::pair(&data.node_columns, &encoding.node_type), {&data.edge_columns, &encoding.edge_type}}) {
    Column* const types = find_column(*columns, *name);
    if (types == nullptr || types->is_label()) continue;
    *types = as_categories(*types);
    types->role = Role::kType;
    types->remark.clear();
  }
}

bool has_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings) {
  return std::all_of(encodings.begin(), encodings.end(), [&](const ColumnEncoding& encoding) {
    const Column* const column = column_for(columns, encoding);
    return column != nullptr && is_of_kind(*column, encoding);
  });
}

MatchedColumns match_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings,
                             const std::string& source, const std::string& owner) {
  MatchedColumns matched;
  for (const ColumnEncoding& encoding : encodings) {
    const Column* const column = column_for(columns, encoding);
    if (column == nullptr) {
      std::vector<std::string> names = names_of(columns);
      std::erase(names, kDirectionColumn);
      fail(source, kMisfit, "it needs the ", owner, " column '", encoding.name, "', and the data has ",
           names.empty() ? "none" : join(names));
    }
    if (column->rows() > 0) check_kind(source, owner + " column", *column, encoding);
    matched.emplace_back(column, encoding);
  }
  return matched;
}

std::vector<int32_t> match_categories(const Column& column, const ColumnEncoding& encoding) {
  if (!column.categorical) return {};
  std::unordered_map<std::string_view, int32_t> exact;
  for (int32_t i = 0; i < encoding.width(); ++i) exact[encoding.categories[i]] = i;
  const auto key = is_two_valued(encoding.categories) ? truth_key : folded;
  std::unordered_map<std::string, int32_t> loose;
  std::vector<int32_t> matches;
  for (const std::string& category : column.categories) {
    if (const auto match = exact.find(category); match != exact.end()) {
      matches.push_back(match->second);
      continue;
    }
    const bool unfilled = loose.empty();
    for (int32_t i = 0; unfilled && i < encoding.width(); ++i) {
      const auto [entry, is_new] = loose.emplace(key(encoding.categories[i]), i);
      if (!is_new) entry->second = kMissingCode;  // The model tells these spellings apart.
    }
    const auto match = encoding.any_spelling ? loose.find(key(category)) : loose.end();
    matches.push_back(match == loose.end() ? kMissingCode : match->second);
  }
  return matches;
}

std::vector<float> encode_targets(const std::string& source, const Column& label, Level level,
                                  const Encoding& encoding) {
  if (level != encoding.level) {
    fail(source, kMisfit, "it labels ", level_name(encoding.level), "s, and the data labels ",
         level_name(level), "s");
  }
  check_kind(source, "label", label, encoding.label);
  std::vector<float> targets(label.rows() * encoding.target_width(), NAN);
  if (!label.categorical) {
    if (encoding.answer == Answer::kLabels && label.role != Role::kFlagLabel) {
      fail(source, kMisfit, "it gives labels that are 0 or 1, and '", label.name, "' holds other numbers");
    }
    for (size_t i = 0; i < targets.size(); ++i)
      targets[i] =
          (label.numbers[i] - encoding.label.shift[i % label.width]) / encoding.label.scale[i % label.width];
    return targets;
  }
  const std::vector<int32_t> matches = match_categories(label, encoding.label);
  for (int64_t row = 0; row < label.rows(); ++row) {
    const int32_t code = label.codes[row];
    if (code == kMissingCode) continue;
    if (matches[code] == kMissingCode)
      fail(source, kMisfit, "it does not know the class '", label.categories[code], "'");
    targets[row] = static_cast<float>(matches[code]);
  }
  return targets;
}

}  // namespace napgnn
