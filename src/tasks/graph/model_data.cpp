#include "tasks/graph/model_data.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/load/load.hpp"
#include "models/graph/matching.hpp"

namespace napgnn {
namespace {

Dataset read_source(DataSource& source, ReadOptions reading, const Notify& notify) {
  if (source.samples) fail_usage(source.name, " holds an algorithm's samples, and a graph is needed here");
  if (!source.loaded) {
    reading.files_read = source.files_read;
    return load_dataset(source.name, notify, reading);
  }
  for (const Option& option : having(data_options(), Option::kOfReader)) {
    if (source.options.contains(option.name))
      fail_usage(flag_of(option.name), " applies only to reading a file");
  }
  validate(*source.loaded);
  return std::move(*source.loaded);
}

ReadOptions reading_for(const Encoding& encoding, const Options& given) {
  ReadOptions reading = read_options(given);
  reading.least_borrowed_bytes = kLargeFeatureBytes;
  reading.usual_endpoints = split_at(value_of(encoding.data_settings, "endpoints"), ',');
  reading.usual_id_column = value_of(encoding.data_settings, "id_column");
  reading.node_type = value_of(given, "node_type", value_of(encoding.data_settings, "node_type"));
  const auto hint = [&reading](const char* unit, const ColumnEncoding& column) {
    if (came_from_text(column)) reading.text_columns.insert(text_column_key(unit, column.name));
  };
  for (const ColumnEncoding& column : encoding.node_inputs) hint("node", column);
  for (const ColumnEncoding& column : encoding.edge_inputs) hint("edge", column);
  hint(level_name(encoding.level), encoding.label);
  if (encoding.level == Level::kEdge)
    reading.text_columns.merge(read_options({{"label", encoding.label.name}}).text_columns);
  return reading;
}

bool has_listed(const std::string& list, std::vector<Column>& columns) {
  return list == "none" || list.find('*') != list.npos || find_column(columns, list) != nullptr ||
         find_column(columns, list.substr(0, list.find(','))) != nullptr;
}

/// The model's options that this data has the columns for, and has not had already.
Options replayed_options(const Encoding& encoding, Dataset& data, const Options& given, DataUse use) {
  const Options& kept = encoding.data_settings;
  Options options;
  const auto replay = [&](const char* name, bool applies) {
    if (applies && kept.contains(name) && !data.settings.contains(name)) options[name] = kept.at(name);
  };
  const auto of_rows = [&](const std::string& list) {
    return has_listed(list, data.node_columns) || has_listed(list, data.graph_columns) ||
           (target_of(encoding.level).has_two_ends() && has_listed(list, data.edge_columns));
  };
  for (const char* name : {"undirected", "drop_duplicates", "drop_loops", "end_types"}) replay(name, true);
  replay("weight", has_listed(value_of(kept, "weight"), data.edge_columns));
  replay("node_type", has_listed(value_of(kept, "node_type"), data.node_columns));
  replay("edge_type", has_listed(value_of(kept, "edge_type"), data.edge_columns));
  if (use == DataUse::kRead) return options;
  const std::string time = value_of(kept, "time");
  for (const char* name : {"time", "time_by_source"})
    replay(name, has_listed(time, data.node_columns) || has_listed(time, data.edge_columns));
  replay("task", use == DataUse::kScore);
  replay("largest_component", true);
  replay("split_column", !given.contains("make_splits") && of_rows(value_of(kept, "split_column")));
  if (encoding.level == Level::kPair) return options;
  const std::optional<Label> own = find_label(data);
  const std::string name = value_of(kept, "label", encoding.label.name);
  if (of_rows(name) ? !own || kept.contains("label") : !own && use == DataUse::kScore)
    options["label"] = name;
  const std::string label =
      value_of(given, "label", value_of(options, "label", own ? own->column->name : ""));
  const bool kind_is_given = given.contains("regression") || given.contains("categorical");
  if (use == DataUse::kTrain && (label != name || kind_is_given)) return options;
  replay("unlabelled", true);
  replay("positive", use == DataUse::kTrain);
  if (encoding.answer == Answer::kNumbers) options["regression"] = "true";
  replay("categorical", use == DataUse::kTrain && encoding.answer == Answer::kClass &&
                            value_of(kept, "categorical") == name);
  return options;
}

/// Keeps the model's inputs on a side where the data has them all, unless the user chose others.
void take_inputs(std::vector<Column>& columns, const std::vector<ColumnEncoding>& inputs,
                 const std::string& source, const Options& given, const Notify& notify) {
  if (given.contains("features") || given.contains("exclude")) return;
  conform_columns(columns, inputs, chosen_notations(given), source, notify);
  if (inputs.empty() || !has_columns(columns, inputs)) return;
  for (Column& column : columns) {
    const bool known =
        std::any_of(inputs.begin(), inputs.end(), [&](const auto& one) { return one.name == column.name; });
    if (known || column.role != Role::kFeature) continue;
    column.role = Role::kAttribute;
    column.remark = "the model of --init does not read it";
  }
}

}  // namespace

Dataset planned_data(DataSource source, DataUse use, const Notify& notify) {
  ReadOptions reading = read_options(source.options);
  if (use == DataUse::kTrain) reading.least_borrowed_bytes = kLargeFeatureBytes;
  Dataset data = read_source(source, reading, notify);
  apply_plan(data, source.options, use, notify);
  return data;
}

Dataset data_for_model(DataSource source, const Encoding& encoding, DataUse use, const Notify& notify) {
  Options& given = source.options;
  if (use != DataUse::kTrain) {
    for (const auto& [name, value] : take_options(given, having(data_options(), Option::kInEncoding))) {
      if (value != value_of(encoding.data_settings, name))
        notify(flag_of(name) + " is ignored: the model reads its columns as it did in training");
    }
    given["plan_version"] = std::to_string(encoding.edges.plan_version);
  }
  if (use == DataUse::kRead) {
    for (const char* unneeded : {"task", "label", "split_column", "make_splits", "split_seed", "unlabelled",
                                 "time", "time_by_source"})
      given.erase(unneeded);
  }
  Dataset data = read_source(source, reading_for(encoding, given), notify);
  Options options = overlay(replayed_options(encoding, data, given, use), given);
  if (use == DataUse::kTrain) {
    apply_plan(data, options, use, notify);
    take_inputs(data.node_columns, encoding.node_inputs, data.source, given, notify);
    take_inputs(data.edge_columns, encoding.edge_inputs, data.source, given, notify);
    return data;
  }
  if (use == DataUse::kRead) options["split_column"] = "none";
  conform_inputs(data, encoding, chosen_notations(given), notify);
  apply_plan(data, options, use, notify);
  for (const Unit& unit : kUnits) {
    for (Column& column : data.*unit.columns) {
      if (use == DataUse::kScore && column.is_label() && encoding.answer == Answer::kClass)
        conform(column, encoding.label, {}, data.source, notify);
    }
  }
  return data;
}

}  // namespace napgnn
