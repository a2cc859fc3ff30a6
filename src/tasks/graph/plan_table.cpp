#include "tasks/graph/plan_table.hpp"

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/structure_inputs.hpp"
#include "tasks/network_options.hpp"

namespace napgnn {
namespace {

std::string with_facts(const std::string& name, std::vector<std::string> facts) {
  std::erase(facts, "");
  return facts.empty() ? name : concat(name, " (", join(facts), ")");
}

/// `absent` rows are of types that lack the column.
std::string input_text(const Column& column, int64_t absent) {
  if (column.role == Role::kWeight) return column.name + " (as the weight)";
  if (column.role == Role::kType)
    return concat(column.name, " (", counted(column.encoded_width(), "type"), ")");
  const int64_t missing = count_missing(column) - absent * column.width;
  return with_facts(column.name,
                    {column.categorical                  ? concat(column.encoded_width(),
                                                 column.encoded_width() == 1 ? " category" : " categories")
                     : column.width > 1                  ? concat(column.width, " numbers")
                     : is_date_notation(column.notation) ? "date"
                                                         : "",
                     missing > 0 ? concat(missing, " missing") : ""});
}

/// Without the copies and loops that were added.
Column as_in_file(const Column& column, const Column* directions) {
  if (directions == nullptr || count_missing(column) == 0)
    return {column.name, column.role, column.categorical, column.width, {}, {}, column.categories, {},
            {},          false,       column.notation};
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (directions->numbers[row] > 0) rows.push_back(row);
  }
  Column given = column;
  select_rows(given, rows);
  return given;
}

/// The rows of other types, without the copies and loops that were added.
int64_t rows_lacking(const Column& column, const std::vector<Column>& columns, const Column* directions) {
  const Column* const types = find_types(columns);
  const std::vector<bool> owned =
      owned_rows(owning_types(column, types), types, types == nullptr ? 0 : column.rows());
  int64_t count = 0;
  for (size_t row = 0; row < owned.size(); ++row)
    count += !owned[row] && (directions == nullptr || directions->numbers[row] > 0) ? 1 : 0;
  return count;
}

PlanRow label_row(const RunPlan& plan) {
  const auto [label, level] = require_label(plan.data);
  const Encoding& encoding = plan.encoding;
  std::string text = concat(label->name, ": ");
  if (label->categorical) {
    text += concat(label->encoded_width(), " classes (", short_list(label->categories), ")");
    if (encoding.label.width() == 2) text += ", to find " + encoding.label.categories[encoding.positive];
  } else {
    text += encoding.answer == Answer::kLabels ? counted(label->width, "label") + " of 0 or 1"
                                               : counted(label->width, "number");
  }
  const int64_t absent = rows_lacking(*label, target_of(level).columns(plan.data), nullptr);
  const int64_t unlabelled = label->rows() - absent - std::ssize(labelled_rows(*label));
  const int64_t gaps = count_missing(*label) - (absent + unlabelled) * label->width;
  const std::string mark = value_of(plan.data.settings, "unlabelled");
  if (unlabelled > 0)
    text += concat("; ", counted(unlabelled, level_name(level)), " with no label",
                   mark.empty() ? "" : ", or " + mark);
  if (gaps > 0) text += concat("; ", counted(gaps, "gap"), " among the labels");
  return {"label", text, !mark.empty()};
}

}  // namespace

PlanRow describe_edges(const Dataset& data, const EdgeOptions& edges) {
  const std::string ends = value_of(data.settings, "endpoints");
  std::string text = concat(data.num_edges(), ends.empty() ? "" : " (" + ends + ")", ", ");
  if (edges.flow == Flow::kBothWays) text += "directed: a node tells its incoming from its outgoing edges";
  if (edges.flow == Flow::kOneWay) text += "with messages from source to target";
  const bool loses_direction =
      edges.flow == Flow::kUndirected && edges.plan_version > 1 && has_direction(data);
  if (edges.flow == Flow::kUndirected)
    text += loses_direction ? "undirected, as for the model of --init; --directed keeps their direction"
                            : "undirected";
  return {"edges", text, loses_direction};
}

PlanTable describe_inputs(const Dataset& data, const Encoding& encoding) {
  PlanTable table;
  std::map<std::string, std::vector<std::string>> left_out;
  PlanTable remarks;
  for (const Unit& unit : kUnits) {
    const bool of_edges = unit.columns == &Dataset::edge_columns;
    const bool of_graphs = unit.columns == &Dataset::graph_columns;
    std::vector<std::string> inputs;
    for (const Column& column : data.*unit.columns) {
      if (&column == find_directions(data)) continue;
      if (column.role == Role::kAttribute || (of_graphs && !column.is_label())) {
        const std::string reason = !column.remark.empty() ? column.remark
                                   : of_graphs            ? "columns of whole graphs are no inputs"
                                   : column.role_is_guess ? unfit_as_input(column)
                                                          : "";
        left_out[reason.empty() ? "the data does not mark it as a feature" : reason].push_back(column.name);
        continue;
      }
      if (!column.remark.empty())
        remarks.push_back({"changed", concat(column.name, ": ", column.remark), true});
      if (!column.is_label())
        inputs.push_back(
            input_text(of_edges ? as_in_file(column, find_directions(data)) : column,
                       rows_lacking(column, data.*unit.columns, of_edges ? find_directions(data) : nullptr)));
    }
    if (!inputs.empty()) table.push_back({concat(unit.name, " inputs"), short_list(inputs)});
    if (encoding.reads_degrees() && !of_edges && !of_graphs)
      table.push_back({"node inputs", "none, so their degree is the input"});
  }
  for (const ColumnEncoding& input : encoding.summary_inputs) {
    if (input.name == kLearnedRowsName)
      table.push_back({input.name, concat("for ", counted(input.width(), "node"), ", by their ids")});
  }
  for (const auto& [reason, names] : left_out) {
    const bool asked = reason.find("--features") != std::string::npos || reason.starts_with("--");
    table.push_back({"left out", concat(short_list(names), ": ", reason), !asked});
  }
  table.insert(table.end(), remarks.begin(), remarks.end());
  return table;
}

PlanRow describe_model_of(const GraphOptions& options) {
  PlanRow row = describe_network(options);
  if (options.block == "plain")
    row.text += concat(", in plain blocks with norm ", options.norm, " and skip ", options.skip);
  return row;
}

PlanTable describe_plan(const RunPlan& plan, const PlanRow& edges) {
  const Dataset& data = plan.data;
  PlanTable table = describe_inputs(data, plan.encoding);
  table.insert(table.begin(), label_row(plan));
  table.push_back(edges);
  table.push_back(
      {"split", concat(split_origin(data, plan.encoding.level, plan.options), ": ",
                       plan.parts[kTrain].rows.size(), " train, ", plan.parts[kVal].rows.size(), " val and ",
                       plan.parts[kTest].rows.size(), " test ", level_name(plan.encoding.level), "s")});
  if (plan.encoding.edges.plan_version < kPlanVersion) {
    table.push_back({"plan",
                     "version 1, which merges repeated edges and screens no column; a new run without its "
                     "config has the newest",
                     true});
  }
  return table;
}

}  // namespace napgnn
