#include "datasets/load/column_lists.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {
namespace {

bool fits_pattern(std::string_view pattern, const std::string& name) {
  return pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1));
}

void add_matches(Dataset& data, std::string_view name, const std::vector<std::string>& units,
                 std::vector<ListedColumn>& found) {
  for (const Unit& unit : kUnits) {
    if (std::find(units.begin(), units.end(), unit.name) == units.end()) continue;
    std::vector<Column>& columns = data.*unit.columns;
    if (Column* const column = find_column(columns, name)) return found.push_back({column, &columns});
    for (Column& column : columns) {
      if (fits_pattern(name, column.name) && !column.is_label() && column.role != Role::kWeight &&
          column.role != Role::kType)
        found.push_back({&column, &columns});
    }
  }
}

}  // namespace

std::vector<ListedColumn> listed_columns(Dataset& data, const Options& options, const char* option,
                                         const std::vector<std::string>& units) {
  const std::string list = value_of(options, option);
  std::vector<ListedColumn> found;
  if (list.find('*') == list.npos) add_matches(data, list, units, found);  // A name may itself hold a comma.
  if (!found.empty()) return found;
  for (const std::string& name : split_at(list, ',')) {
    const size_t before = found.size();
    add_matches(data, trimmed(name), units, found);
    if (found.size() > before) continue;
    std::vector<ListedColumn> all;
    add_matches(data, "*", units, all);
    std::vector<std::string> names(all.size());
    std::transform(all.begin(), all.end(), names.begin(),
                   [](const ListedColumn& one) { return one.column->name; });
    fail(data.source, "it has no ", join(units, " or "), " column '", name, "' for ", flag_of(option),
         names.empty() ? "; --node-table adds a table of nodes" : "; it has " + short_list(names));
  }
  return found;
}

void add_type_names(const Dataset& data, Options& options) {
  for (const char* option :
       {"label", "features", "exclude", "categorical", "time", "split_column", "weight"}) {
    if (!options.contains(option)) continue;
    std::vector<std::string> names;
    for (const std::string& name : split_at(options[option], ',')) {
      std::vector<std::string> full;
      for (const std::vector<Column>* columns : {&data.node_columns, &data.edge_columns}) {
        const Column* const types = find_types(*columns);
        for (const std::string& type : types == nullptr ? std::vector<std::string>() : types->categories) {
          for (const Column& column : *columns) {
            if (lower_case(column.name) == lower_case(concat(type, ".", trimmed(name))))
              full.push_back(column.name);
          }
        }
      }
      if (full.size() > 1 && std::string_view(option) == "label")
        fail_usage("--label ", name, " may be ", join(full, " or "), "; give its type too");
      if (full.empty()) full.push_back(name);
      names.insert(names.end(), full.begin(), full.end());
    }
    options[option] = join(names, ",");
  }
}

bool lists_column(const Options& options, const char* option, const std::string& name) {
  std::vector<std::string> patterns = split_at(value_of(options, option), ',');
  patterns.push_back(value_of(options, option));
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return lower_case(trimmed(pattern)) == lower_case(name) || fits_pattern(trimmed(pattern), name);
  });
}

void remove_columns(const std::vector<ListedColumn>& listed) {
  for (const ListedColumn& one : listed) one.column->name.clear();
  for (const ListedColumn& one : listed)
    std::erase_if(*one.owner, [](const Column& column) { return column.name.empty(); });
}

void require_single(const Column& column, const char* flag) {
  if (column.width != 1)
    fail_usage(flag, " needs single values, and '", column.name, "' has ", column.width, " in a row");
}

}  // namespace napgnn
