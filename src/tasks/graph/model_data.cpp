#include "tasks/graph/model_data.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/load/load.hpp"
#include "models/graph/inference.hpp"

namespace napgnn {
namespace {

/// Categories that came from numbers must come from numbers again, so that 1.0 still matches 1. Any others
/// must keep their spelling, even if this file has only those that look like numbers.
bool came_from_text(const ColumnEncoding& column) {
  return std::any_of(column.categories.begin(), column.categories.end(), [](const std::string& name) {
    const std::optional<double> number = parse_number(name);
    return !number || number_text(*number) != name;
  });
}

/// A new file need not have the split column or the weights of the old one, and may bring its own label.
void drop_inapplicable(DataSettings& settings, const DataSettings& given, Dataset& data,
                       const Notify& notify) {
  const auto lacks = [&](const char* setting, std::vector<Column>& columns) {
    if (!settings.contains(setting) || given.contains(setting)) return false;
    const std::string& list = settings[setting];
    return list != "none" && list.find('*') == list.npos && find_column(columns, list) == nullptr &&
           find_column(columns, list.substr(0, list.find(','))) == nullptr;
  };
  if (lacks("split_column", data.node_columns) && lacks("split_column", data.graph_columns)) {
    if (data.splits.empty())
      notify(concat(data.source, " has no column '", settings["split_column"], "' to give a split"));
    settings.erase("split_column");
  }
  if (lacks("weight", data.edge_columns)) settings.erase("weight");
  if (find_label(data) && lacks("label", data.node_columns) && lacks("label", data.graph_columns))
    settings.erase("label");
}

}  // namespace

Dataset load_for_model(const std::string& name, const DataSettings& given, const Encoding& encoding,
                       ModelUse use, const Notify& notify) {
  using enum DataOption::Kept;
  DataSettings settings = given;
  for (const DataOption& option : data_options()) {
    const bool applies = option.kept == kAlways || (option.kept == kForScoring && use == ModelUse::kScore);
    const auto kept = encoding.data_settings.find(option.name);
    if (applies && kept != encoding.data_settings.end()) settings.insert(*kept);
    if (option.kept != kInModel || settings.erase(option.name) == 0) continue;
    if (kept == encoding.data_settings.end() || kept->second != given.at(option.name))
      notify(option.flag() + " is ignored: the model reads its columns as it did in training");
  }
  if (use == ModelUse::kPredict) {
    for (const char* unneeded : {"label", "split_column", "make_splits", "split_seed"})
      settings.erase(unneeded);
  } else if (given.contains("split_column") != given.contains("make_splits")) {
    settings.erase(given.contains("split_column") ? "make_splits" : "split_column");
    if (given.contains("split_column")) settings.erase("split_seed");
  }

  ReadOptions options = read_options(settings);
  options.least_borrowed_bytes = kLargeFeatureBytes;
  const auto hint = [&options](const char* unit, const ColumnEncoding& column) {
    if (came_from_text(column)) options.text_columns.insert(text_column_key(unit, column.name));
  };
  for (const ColumnEncoding& column : encoding.node_inputs) hint("node", column);
  for (const ColumnEncoding& column : encoding.edge_inputs) hint("edge", column);
  hint(level_name(encoding.level), encoding.label);
  Dataset data = load_dataset(name, notify, options);

  drop_inapplicable(settings, given, data, notify);
  if (use == ModelUse::kScore) {
    if (!find_label(data)) settings.emplace("label", encoding.label.name);
    if (settings.contains("label") && encoding.answer == Answer::kNumbers) settings["regression"] = "true";
    if (settings.contains("label") && encoding.answer == Answer::kClass)
      settings["categorical"] = settings["label"];
  }
  apply_settings(data, settings, Purpose::kKeep, notify);
  conform_inputs(data, encoding);
  for (std::vector<Column>* columns : {&data.node_columns, &data.graph_columns}) {
    for (Column& column : *columns) {
      if (column.is_label() && use == ModelUse::kPredict) column.role = Role::kAttribute;
      if (column.is_label() && encoding.answer == Answer::kClass) conform(column, encoding.label, name);
    }
  }
  return data;
}

}  // namespace napgnn
