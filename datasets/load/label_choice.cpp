#include "datasets/load/label_choice.hpp"

#include "core/borrowed_numbers.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/label_rule.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/load/column_lists.hpp"

namespace napgnn {
namespace {

/// The name of the column that is plainly the label.
std::string usual_label(Dataset& data, const Options& options) {
  for (const char* name : {"class", "target", "label", kLabelName}) {
    const Column* column = find_column(data.node_columns, name);
    if (column == nullptr && std::string_view(name) == kLabelName)
      column = find_column(data.graph_columns, name);
    if (column == nullptr || column->width != 1) continue;
    if (column->categorical) {
      if (column->role == Role::kFeature) return column->name;
      continue;
    }
    // Real numbers called y are more often a coordinate.
    const bool fits = plan_version_of(options) == 1 && column->role == Role::kFeature
                          ? classes_in_first_plan(*column)
                          : judge_label(*column).kind != LabelVerdict::Kind::kNumbers;
    if (fits) return column->name;
  }
  std::vector<std::string> names = names_of(data.node_columns);
  for (const Column& column : data.graph_columns) names.push_back(column.name);
  for (const Column& column : data.edge_columns) names.push_back(column.name);
  fail(data.source, "it has no labels; ",
       names.empty() ? "give --node-table, a table that has them, and --label"
                     : "give --label with one of its columns: " + short_list(names),
       "; or give --task link to predict edges");
}

Column joined_labels(const std::vector<ListedColumn>& listed, const Options& options,
                     const std::string& source) {
  std::vector<Column> parts;
  parts.reserve(listed.size());
  std::vector<const Column*> pointers;
  for (const ListedColumn& one : listed) {
    if (one.owner != listed[0].owner) fail_usage("--label mixes columns of nodes, edges or graphs");
    pointers.push_back(&parts.emplace_back(to_numbers(*one.column, chosen_notations(options), source)));
  }
  return join_numbers(join(names_of(parts), ","), Role::kLabel, pointers);
}

/// Makes a single column classes or numbers.
Column with_kind(Column label, Options& options, const std::string& source) {
  if (plan_version_of(options) == 1) {
    if (label.categorical) return label;
    if (label.role == Role::kAttribute && label.name == kLabelName)
      return label_by_type({label.numbers.begin(), label.numbers.end()}, true);
    return classes_in_first_plan(label) ? as_categories(label) : label;
  }
  if (lists_column(options, "categorical", label.name)) return label;
  const bool held_as_text =
      read_options(options).text_columns.contains(text_column_key("edge", label.name)) &&
      std::ranges::all_of(label.categories, [](const auto& one) { return parse_number(one).has_value(); });
  if (label.categorical && !looks_like_numbers(label) && !held_as_text) return label;
  label = to_numbers(label, chosen_notations(options), source);
  const LabelVerdict verdict = judge_label(label);
  if (verdict.kind == LabelVerdict::Kind::kDoubtful) fail(source, verdict.doubt);
  if (verdict.unlabelled && !options.contains("unlabelled"))
    mark_unlabelled(label, options["unlabelled"] = number_text(*verdict.unlabelled));
  return verdict.kind == LabelVerdict::Kind::kClasses ? as_categories(label) : label;
}

}  // namespace

void choose_label(Dataset& data, Options& options, DataUse use) {
  const std::string task = value_of(options, "task", value_of(data.settings, "task"));
  const auto unmark_labels = [&data] {
    for (const Unit& unit : kUnits) {
      for (Column& column : data.*unit.columns)
        column.role = column.is_label() ? Role::kAttribute : column.role;
    }
  };
  if (task == "link") {
    data.splits.clear();
    return unmark_labels();
  }
  const std::optional<Label> own = find_label(data);
  if (own && !task.empty() && task != level_name(own->level) && !options.contains("label"))
    fail_usage("--task is ", task, ", but the label is on ", level_name(own->level), "s; give --label");
  if (!own && use == DataUse::kTrain && !options.contains("label"))
    options["label"] = usual_label(data, options);
  const bool regression = options.contains("regression");
  if (own && (regression || options.contains("unlabelled"))) options.emplace("label", own->column->name);
  const std::vector<ListedColumn> listed =
      listed_columns(data, options, "label",
                     task.empty() ? std::vector<std::string>{"node", "graph", "edge"} : std::vector{task});
  if (listed.empty()) return;
  for (const ListedColumn& one : listed) {
    own_numbers(*one.column);
    if (options.contains("unlabelled")) mark_unlabelled(*one.column, options.at("unlabelled"));
  }
  if (listed.size() == 1 && listed[0].column->is_label() && !regression) return;
  unmark_labels();
  Column label = listed.size() == 1 ? *listed[0].column : joined_labels(listed, options, data.source);
  if (regression) {
    label = to_numbers(label, chosen_notations(options), data.source);
  } else if (label.width == 1 && use != DataUse::kScore) {
    label = with_kind(std::move(label), options, data.source);
  }
  label.role =
      !regression && label.width > 1 && holds_only_flags(label.numbers) ? Role::kFlagLabel : Role::kLabel;
  const Level level = listed[0].owner == &data.node_columns   ? Level::kNode
                      : listed[0].owner == &data.edge_columns ? Level::kEdge
                                                              : Level::kGraph;
  std::erase_if(data.splits, [&](const Split& split) { return split.level != level; });
  remove_columns(listed);
  listed[0].owner->push_back(std::move(label));
}

}  // namespace napgnn
