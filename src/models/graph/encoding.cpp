#include "models/graph/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/scaling.hpp"
#include "models/graph/structure_inputs.hpp"

namespace napgnn {
namespace {

/// The nodes or edges of these graphs, but for loops that were added.
std::vector<int64_t> rows_to_fit(const std::vector<int64_t>& offsets, const std::vector<int64_t>& graphs,
                                 const Column* directions) {
  std::vector<int64_t> rows;
  for (const int64_t graph : graphs) {
    for (int64_t row = offsets[graph]; row < offsets[graph + 1]; ++row) {
      if (directions == nullptr || directions->numbers[row] != 0) rows.push_back(row);
    }
  }
  return rows;
}

std::vector<ColumnEncoding> fit_features(const std::vector<Column>& columns, const std::vector<int64_t>& rows,
                                         Scaling scaling) {
  const Column* const types = find_types(columns);
  std::vector<ColumnEncoding> encodings;
  for (const Column& column : columns) {
    if (!is_input(column) || column.encoded_width() == 0) continue;
    const std::vector<std::string> owners = owning_types(column, types);
    std::vector<int64_t> own_rows;
    if (!owners.empty()) {
      const std::vector<bool> owned = owned_rows(owners, types, column.rows());
      std::ranges::copy_if(rows, std::back_inserter(own_rows), [&](int64_t row) { return owned[row]; });
    }
    encodings.push_back(fit_column(column, owners.empty() ? rows : own_rows, scaling));
    encodings.back().owners = owners;
  }
  return encodings;
}

int32_t positive_class(const Dataset& data, const Column& label, const std::vector<int64_t>& train_rows) {
  const std::string chosen = value_of(data.settings, "positive");
  if (!chosen.empty() && label.categories.size() != 2)
    fail_usage("--positive applies only to a label of two classes");
  if (label.categories.size() != 2) return 1;
  const std::vector<std::string> words =
      chosen.empty() ? std::vector<std::string>{"1", "true", "yes", "y", "t", "positive"}
                     : std::vector{folded(chosen)};
  for (const int32_t code : {1, 0}) {
    const bool counts_from_1 = chosen.empty() && label.categories[1] == "2";
    if (!counts_from_1 && std::count(words.begin(), words.end(), folded(label.categories[code])) > 0)
      return code;
  }
  if (!chosen.empty()) fail_unknown("class", chosen, label.categories);
  const auto second =
      std::count_if(train_rows.begin(), train_rows.end(), [&](int64_t row) { return label.codes[row] == 1; });
  return 2 * second <= std::ssize(train_rows) ? 1 : 0;
}

}  // namespace

InputWidths widths_of(const std::vector<ColumnEncoding>& columns) {
  InputWidths widths;
  for (const ColumnEncoding& column : columns)
    (column.categorical ? widths.categories : widths.numbers) += column.input_width();
  return widths;
}

bool Encoding::reads_degrees() const {
  return node_inputs.empty() &&
         std::ranges::count(summary_inputs, kLearnedRowsName, &ColumnEncoding::name) == 0;
}

InputWidths Encoding::node_widths() const {
  const InputWidths own = widths_of(reads_degrees() ? degree_encodings() : node_inputs);
  const InputWidths made = widths_of(summary_inputs);
  return {own.numbers + made.numbers, own.categories + made.categories};
}

InputWidths Encoding::edge_widths() const {
  const InputWidths widths = widths_of(edge_inputs);
  return direction_inputs ? InputWidths{2 * widths.numbers + 2, 2 * widths.categories} : widths;
}

Encoding fit_encoding(const Dataset& data, const EdgeOptions& edges, const std::vector<int64_t>& train_graphs,
                      const std::vector<int64_t>& train_rows, const MadeInputs& made) {
  Encoding encoding = {.edges = edges, .data_settings = data.settings};
  const Scaling scaling = data.settings.contains("standardise") ? Scaling::kStandard
                          : edges.plan_version == 1             ? Scaling::kLargeOnly
                                                                : Scaling::kByShape;
  const auto fit = [&](const std::vector<Column>& columns, const std::vector<int64_t>& rows) {
    std::vector<ColumnEncoding> fitted = fit_features(columns, rows, scaling);
    for (ColumnEncoding& one : fitted) {
      if (edges.plan_version == 1)
        one = {one.name, one.categorical, one.categories, one.shift, one.scale, one.fallback};
    }
    return fitted;
  };
  const std::vector<int64_t> nodes = rows_to_fit(data.node_offsets, train_graphs, nullptr);
  encoding.node_inputs = fit(data.node_columns, nodes);
  if (!data.edge_columns.empty()) {
    const std::vector<int64_t> rows = rows_to_fit(data.edge_offsets, train_graphs, find_directions(data));
    encoding.edge_inputs = fit(data.edge_columns, rows);
    const Column* const weights = find_weight(data);
    encoding.edge_weights = weights != nullptr;
    if (weights != nullptr && edges.plan_version > 1) encoding.weight_unit = mean_magnitude(*weights, rows);
  }
  if (const Column* const types = find_types(data.node_columns)) encoding.node_type = types->name;
  if (const Column* const types = find_types(data.edge_columns)) encoding.edge_type = types->name;
  const bool of_links = !find_label(data);
  // A node's degree would count the very links that it is trained to find.
  if (edges.flow == Flow::kBothWays && !of_links)
    encoding.summary_inputs = fit_features(edge_summaries(data), nodes, Scaling::kByShape);
  if (made.walk_steps > 0)
    encoding.summary_inputs.push_back(
        fit_column(walk_returns(data, made.walk_steps), nodes, Scaling::kStandard));
  if (made.learned_rows != "none") {
    ColumnEncoding rows = fit_learned_rows(data, encoding, made.learned_rows == "all");
    if (rows.width() > 0) encoding.summary_inputs.push_back(std::move(rows));
  }
  if (of_links) {
    encoding.level = Level::kPair;
    encoding.answer = Answer::kNumbers;
    return encoding;
  }

  const auto [label, level] = require_label(data);
  encoding.level = level;
  if (!label->categorical)
    encoding.answer = label->role == Role::kFlagLabel ? Answer::kLabels : Answer::kNumbers;
  const ColumnEncoding fitted = fit_column(
      *label, train_rows, encoding.answer == Answer::kNumbers ? Scaling::kStandard : Scaling::kLargeOnly);
  encoding.label = {fitted.name,  fitted.categorical, fitted.categories,
                    fitted.shift, fitted.scale,       fitted.fallback};
  encoding.label.notation = fitted.notation;
  encoding.label.unit = fitted.unit;
  encoding.label.owners = owning_types(*label, find_types(target_of(level).columns(data)));
  encoding.label.any_spelling = fitted.any_spelling && edges.plan_version > 1;
  encoding.positive = positive_class(data, *label, train_rows);
  return encoding;
}

void ignore_edges(Encoding& encoding) {
  encoding.reads_edges = encoding.edge_weights = false;
  std::erase_if(encoding.summary_inputs,
                [](const ColumnEncoding& input) { return input.name != kLearnedRowsName; });
  if (encoding.level != Level::kEdge) encoding.edge_inputs.clear();
}

}  // namespace napgnn
