#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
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

void add_statistics(nlohmann::ordered_json& object, const Dataset& data, const Statistics& statistics) {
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

void print_json(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics) {
  nlohmann::ordered_json object;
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
  if (statistics != nullptr) add_statistics(object, data, *statistics);
  fmt::print("{}\n", object.dump());
}

void print_row(std::string_view name, const std::string& value) {
  fmt::print("{:<15}{}\n", name, printable(value));
}

std::string describe(const Column& column) {
  const int64_t missing = count_missing(column);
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
    if (column.role == role) parts.push_back(describe(column));
  }
  return short_list(parts);
}

void print_columns(const std::string& unit, const std::vector<Column>& columns, bool always) {
  if (const int64_t width = feature_width(columns); width > 0) {
    print_row(unit + " features", fmt::format("{} ({})", width, describe(columns, Role::kFeature)));
  } else if (always) {
    print_row(unit + " features", "none");
  }
  if (const std::string weight = describe(columns, Role::kWeight); !weight.empty())
    print_row("edge weights", weight);
  if (const std::string rest = describe(columns, Role::kAttribute); !rest.empty())
    print_row(unit + " extras", rest);
}

void print_label(const Label& label) {
  const Column& column = *label.column;
  print_row("task", fmt::format("{} {} ({})", level_name(label.level), task_name(column), describe(column)));
  const std::vector<int64_t> members = class_counts(column);
  if (column.role == Role::kFlagLabel) {
    const auto [least, most] = std::minmax_element(members.begin(), members.end());
    print_row("positives", fmt::format("{} to {} for each label, of {}", *least, *most, column.rows()));
  }
  if (!column.categorical) return;
  std::vector<std::string> classes = column.categories;
  for (size_t i = 0; i < classes.size(); ++i) classes[i] += fmt::format(" ({})", members[i]);
  print_row("classes", short_list(classes));
}

void print_structure(const Dataset& data, const Statistics& statistics) {
  constexpr int64_t kBarLength = 30;
  print_row("degrees", fmt::format("{} to {}, median {}, mean {:.2f}", statistics.least_degree,
                                   statistics.most_degree, statistics.median_degree, statistics.mean_degree));
  const std::vector<int64_t>& counts = statistics.degree_histogram;
  const int64_t most = *std::max_element(counts.begin(), counts.end());
  for (size_t bin = std::bit_width(static_cast<uint64_t>(statistics.least_degree)); bin < counts.size();
       ++bin) {
    const int64_t end = int64_t{1} << bin;
    print_row("", fmt::format("{:>13} {:>9} {}",
                              bin < 2 ? std::to_string(bin) : fmt::format("{}-{}", end / 2, end - 1),
                              counts[bin], std::string((counts[bin] * kBarLength + most - 1) / most, '#')));
  }
  print_row("components", fmt::format("{} (the largest has {} of {} nodes)", statistics.components,
                                      statistics.largest_component, data.num_nodes()));
}

void print_table(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics) {
  print_row("graphs", std::to_string(data.num_graphs()));
  print_row("nodes", std::to_string(data.num_nodes()));
  print_row("edges",
            fmt::format("{} as stored, {}", data.num_edges(), data.directed ? "directed" : "undirected"));
  print_row("simple edges", std::to_string(edges.simple));
  print_row("self loops", std::to_string(edges.loops));
  print_row("repeats", std::to_string(edges.repeats));
  if (statistics != nullptr) print_structure(data, *statistics);
  print_columns("node", data.node_columns, true);
  print_columns("edge", data.edge_columns, true);
  print_columns("graph", data.graph_columns, false);
  if (const std::optional<Label> label = find_label(data)) {
    print_label(*label);
  } else {
    print_row("task", "none (no labels)");
  }
  if (statistics != nullptr && statistics->homophily) {
    print_row("homophily", fmt::format("{:.3f} of edges stay in a class; {:.3f} adjusted for chance",
                                       *statistics->homophily, statistics->adjusted_homophily.value_or(1)));
  }
  if (data.splits.empty()) return print_row("splits", "none");
  const Split& first = data.splits.front();
  print_row("splits", fmt::format("{} ({}{} train, {} val, {} test)", data.splits.size(),
                                  data.splits.size() > 1 ? "the first: " : "", first.train.size(),
                                  first.val.size(), first.test.size()));
}

}  // namespace

void print_summary(const Dataset& data, const EdgeCounts& edges, const Statistics* statistics, bool json) {
  (json ? print_json : print_table)(data, edges, statistics);
}

}  // namespace napgnn::cli
