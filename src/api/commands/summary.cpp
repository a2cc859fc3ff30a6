#include "api/commands/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "api/commands/info_view.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {
namespace {

const char* task_name(const Column& label) {
  return label.categorical ? "classification" : label.role == Role::kFlagLabel ? "multilabel" : "regression";
}

/// The members of each class, or for many labels how often each is 1.
std::vector<int64_t> class_counts(const Column& label) {
  std::vector<int64_t> counts(label.encoded_width());
  for (const int32_t code : label.codes) {
    if (code != kMissingCode) ++counts[code];
  }
  for (size_t at = 0; at < label.numbers.size(); ++at)
    counts[at % label.width] += label.numbers[at] == 1 ? 1 : 0;
  return counts;
}

void add_statistics(Json& object, const Dataset& data, const Statistics& statistics) {
  object["min_degree"] = statistics.least_degree;
  object["median_degree"] = statistics.median_degree;
  object["mean_degree"] = statistics.mean_degree;
  object["max_degree"] = statistics.most_degree;
  object["degree_histogram"] = statistics.degree_histogram;
  object["components"] = statistics.components;
  object["largest_component"] = statistics.largest_component;
  object["class_counts"] = nullptr;
  if (!object["classes"].is_null()) object["class_counts"] = class_counts(*require_label(data).column);
  object["homophily"] = statistics.homophily.value_or(NAN);  // Which is printed as null.
  object["adjusted_homophily"] = statistics.adjusted_homophily.value_or(NAN);
}

void add_keys(Json& object, const Dataset& data, const EdgeCounts& edges, const Statistics* statistics) {
  object["graphs"] = data.num_graphs();
  object["nodes"] = data.num_nodes();
  object["edges"] = data.num_edges();
  object["simple_edges"] = edges.simple;
  object["loops"] = edges.loops;
  object["repeats"] = edges.repeats;
  object["directed"] = data.directed;
  object["node_features"] = feature_width(data.node_columns);
  object["edge_features"] = feature_width(data.edge_columns);
  for (const char* key : {"task", "level", "classes", "labelled"}) object[key] = nullptr;
  if (const std::optional<Label> label = find_label(data)) {
    const Column& column = *label->column;
    object["task"] = task_name(column);
    object["level"] = level_name(label->level);
    if (column.categorical || column.role == Role::kFlagLabel) object["classes"] = column.encoded_width();
    object["labelled"] = labelled_rows(column).size();
  }
  object["splits"] = data.splits.size();
  for (const auto& [key, columns] :
       {std::pair("node_types", &data.node_columns), {"relations", &data.edge_columns}}) {
    const Column* const types = find_types(*columns);
    const std::vector<int64_t> counts = types == nullptr ? std::vector<int64_t>() : class_counts(*types);
    for (size_t i = 0; i < counts.size(); ++i) object[key][types->categories[i]] = counts[i];
  }
  if (statistics != nullptr) add_statistics(object, data, *statistics);
}

/// "red (12), blue (3)"
std::string describe_members(const Column& column) {
  const std::vector<int64_t> members = class_counts(column);
  std::vector<std::string> classes = column.categories;
  for (size_t i = 0; i < classes.size(); ++i) classes[i] += fmt::format(" ({})", members[i]);
  return short_list(classes);
}

/// Rows of the `types` that lack the column are not missing.
std::string describe(const Column& column, const Column* types) {
  const std::vector<bool> owned = owned_rows(owning_types(column, types), types, column.rows());
  const int64_t missing = count_missing(column) - std::ranges::count(owned, false) * column.width;
  if (looks_like_numbers(column)) return column.name + ": 1 number, written as text";
  const int64_t width = column.encoded_width();
  const char* const noun = column.categorical ? (width == 1 ? "category" : "categories")
                           : width == 1       ? "number"
                                              : "numbers";
  return fmt::format("{}: {} {}{}", column.name, width, noun,
                     missing > 0 ? fmt::format(" ({} missing)", missing) : "");
}

std::string describe(const std::vector<Column>& columns, Role role) {
  std::vector<std::string> parts;
  for (const Column& column : columns) {
    if (column.role == role) parts.push_back(describe(column, find_types(columns)));
  }
  return short_list(parts);
}

void add_column_rows(InfoView& view, const std::string& unit, const std::vector<Column>& columns,
                     bool always) {
  const Column* const types = find_types(columns);
  if (types != nullptr) view.row(unit + " types", describe_members(*types));
  if (const int64_t width = feature_width(columns); width > 0) {
    view.row(unit + " features", fmt::format("{} ({})", width, describe(columns, Role::kFeature)));
  } else if (always) {
    view.row(unit + " features", "none");
  }
  if (const std::string weight = describe(columns, Role::kWeight); !weight.empty())
    view.row("edge weights", weight);
  if (const std::string rest = describe(columns, Role::kAttribute); !rest.empty())
    view.row(unit + " extras", rest);
}

void add_label_rows(InfoView& view, const Dataset& data, const Label& label) {
  const Column& column = *label.column;
  view.row("task", fmt::format("{} {} ({})", level_name(label.level), task_name(column),
                               describe(column, find_types(target_of(label.level).columns(data)))));
  const std::vector<int64_t> members = class_counts(column);
  if (column.role == Role::kFlagLabel) {
    const auto [least, most] = std::minmax_element(members.begin(), members.end());
    view.row("positives", fmt::format("{} to {} for each label, of {}", *least, *most, column.rows()));
  }
  if (column.categorical) view.row("classes", describe_members(column));
}

void add_structure_rows(InfoView& view, const Dataset& data, const Statistics& statistics) {
  constexpr int64_t kBarLength = 30;
  view.row("degrees", fmt::format("{} to {}, median {}, mean {:.2f}", statistics.least_degree,
                                  statistics.most_degree, statistics.median_degree, statistics.mean_degree));
  const std::vector<int64_t>& counts = statistics.degree_histogram;
  const int64_t most = *std::max_element(counts.begin(), counts.end());
  for (size_t bin = std::bit_width(static_cast<uint64_t>(statistics.least_degree)); bin < counts.size();
       ++bin) {
    const int64_t end = int64_t{1} << bin;
    view.row("", fmt::format("{:>13} {:>9} {}",
                             bin < 2 ? std::to_string(bin) : fmt::format("{}-{}", end / 2, end - 1),
                             counts[bin], std::string((counts[bin] * kBarLength + most - 1) / most, '#')));
  }
  view.row("components", fmt::format("{} (the largest has {} of {} nodes)", statistics.components,
                                     statistics.largest_component, data.num_nodes()));
}

void add_rows(InfoView& view, const Dataset& data, const EdgeCounts& edges, const Statistics* statistics) {
  view.row("graphs", std::to_string(data.num_graphs()));
  view.row("nodes", std::to_string(data.num_nodes()));
  view.row("edges",
           fmt::format("{} as stored, {}", data.num_edges(), data.directed ? "directed" : "undirected"));
  view.row("simple edges", std::to_string(edges.simple));
  view.row("self loops", std::to_string(edges.loops));
  view.row("repeats", std::to_string(edges.repeats));
  if (statistics != nullptr) add_structure_rows(view, data, *statistics);
  add_column_rows(view, "node", data.node_columns, true);
  add_column_rows(view, "edge", data.edge_columns, true);
  add_column_rows(view, "graph", data.graph_columns, false);
  if (const std::optional<Label> label = find_label(data)) {
    add_label_rows(view, data, *label);
  } else {
    view.row("task", "none (no labels)");
  }
  if (statistics != nullptr && statistics->homophily) {
    view.row("homophily", fmt::format("{:.3f} of edges stay in a class; {:.3f} adjusted for chance",
                                      *statistics->homophily, statistics->adjusted_homophily.value_or(1)));
  }
  if (data.splits.empty()) return view.row("splits", "none");
  const Split& first = data.splits.front();
  view.row("splits", fmt::format("{} ({}{} train, {} val, {} test)", data.splits.size(),
                                 data.splits.size() > 1 ? "the first: " : "", first.train.size(),
                                 first.val.size(), first.test.size()));
}

}  // namespace

Outcome describe_dataset(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics) {
  InfoView view;
  add_keys(view.object, data, edges, statistics);
  add_rows(view, data, edges, statistics);
  return outcome_of(view.object, view.lines);
}

}  // namespace napgnn
