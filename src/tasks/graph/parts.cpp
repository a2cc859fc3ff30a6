#include "tasks/graph/parts.hpp"

#include <algorithm>
#include <map>

#include "datasets/transforms/split_columns.hpp"
#include "datasets/transforms/splits.hpp"
#include "datasets/transforms/times.hpp"

namespace napgnn {
namespace {

Split fold_split(const Dataset& data, const GraphOptions& options, int plan_version) {
  const Label label = require_label(data);
  const int64_t folds = options.folds;
  std::vector<int64_t> rows = shuffled_labelled_rows(data, options.seed, plan_version);
  if (folds < 3 || folds > std::ssize(rows))
    fail_usage("--folds is ", folds, "; expected at least 3, and no more than the ", rows.size(), " labels");
  if (options.split >= folds)
    fail_usage("--split is ", options.split, ", but the folds run from 0 to ", folds - 1);
  if (label.column->categorical) {
    const auto& codes = label.column->codes;
    std::stable_sort(rows.begin(), rows.end(), [&](int64_t a, int64_t b) { return codes[a] < codes[b]; });
  }
  Split split = {.level = label.level};
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const int64_t after_test = (i + folds - options.split) % folds;
    (after_test == 0 ? split.test : after_test == 1 ? split.val : split.train).push_back(rows[i]);
  }
  return split;
}

Split chosen_split(const Dataset& data, const GraphOptions& options, int plan_version) {
  const Label label = require_label(data);
  if (options.folds > 0 && is_timed(data)) fail_usage("give --time or --folds, not both");
  if (options.folds > 0) return fold_split(data, options, plan_version);
  const std::optional<Split> of_edges = label.level == Level::kEdge ? edge_split(data) : std::nullopt;
  const int64_t count = of_edges ? 1 : std::ssize(data.splits);
  if (count == 0 && options.split > 0) {
    fail_usage("--split is ", options.split, ", but ", data.source,
               " has no splits of its own; --seed changes the one that is made");
  }
  if (count == 0 && is_timed(data)) return split_in_time(data, label.level, labelled_rows(*label.column));
  if (count == 0)
    return plan_version == 1 ? stratified_split(data, options.seed, 1) : random_split(data, options.seed);
  if (options.split >= count)
    fail_usage("--split is ", options.split, ", but the splits of ", data.source, " run from 0 to ",
               count - 1);
  return of_edges ? *of_edges : data.splits[options.split];
}

/// A file may list each undirected edge both ways, and then one row would give away the other's label.
void keep_reverses_together(const Dataset& data, RowParts& parts) {
  if (data.file_edges || (data.directed && has_direction(data))) return;
  std::map<std::pair<int32_t, int32_t>, std::optional<Part>> upwards;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (data.src[e] < data.dst[e] && parts[e]) upwards.emplace(std::pair(data.src[e], data.dst[e]), parts[e]);
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const auto reverse = upwards.find({data.dst[e], data.src[e]});
    if (reverse != upwards.end() && parts[e]) parts[e] = reverse->second;
  }
}

}  // namespace

bool has_own_split(const Dataset& data, Level level) {
  return target_of(level).has_two_ends() ? edge_split(data).has_value() : !data.splits.empty();
}

RowParts row_parts(const Split& split, int64_t count) {
  RowParts parts(count);
  const std::array lists = {&split.train, &split.val, &split.test};
  for (const Part part : kParts) {
    for (const int64_t row : *lists[part]) parts[row] = part;
  }
  return parts;
}

Split split_in_time(const Dataset& data, Level level, std::vector<int64_t> rows) {
  const std::vector<double> times = row_times(data, level);
  std::erase_if(rows, [&](int64_t row) { return std::isnan(times[row]); });
  if (!data.settings.contains("time_by_source")) return split_by_time(data, times, std::move(rows));
  if (!target_of(level).has_two_ends())
    fail_usage("--time-by-source applies only to links and labels of edges");
  return split_each_source_by_time(data, times, std::move(rows));
}

RowParts split_rows(const Dataset& data, const GraphOptions& options, int plan_version) {
  const auto [label, level] = require_label(data);
  if (is_timed(data) && (data.num_graphs() > 1 || level == Level::kGraph))
    fail_usage("--time needs a single graph, with labels on its nodes or edges");
  const RowParts parts = row_parts(chosen_split(data, options, plan_version), label->rows());
  const std::vector<double> times =
      is_timed(data) && !data.file_edges ? row_times(data, level) : std::vector<double>();
  RowParts labelled(parts.size());
  for (const int64_t row : labelled_rows(*label)) {
    if (times.empty() || !std::isnan(times[row])) labelled[row] = parts[row];
  }
  if (level == Level::kEdge && !is_timed(data) && (options.folds > 0 || !has_own_split(data, level)))
    keep_reverses_together(data, labelled);
  return labelled;
}

std::string split_origin(const Dataset& data, Level level, const GraphOptions& options) {
  if (options.folds > 0)
    return concat("fold ", options.split, " of ", options.folds, " from seed ", options.seed);
  if (has_own_split(data, level)) return concat("the data set's split ", options.split);
  if (is_timed(data)) return "an 80/10/10 split by " + data.settings.at("time");
  return concat(level == Level::kPair ? "an 85/5/10" : "a 60/20/20", " split from seed ", options.seed);
}

Parts parts_of(const Dataset& data, const RowParts& rows) {
  const Label label = require_label(data);
  Parts parts;
  const std::vector<int64_t> offsets = target_of(label.level).offsets(data);
  int64_t graph = 0;
  for (const int64_t row : labelled_rows(*label.column)) {
    const std::optional<Part> part = rows[row];
    if (!part) continue;
    while (row >= offsets[graph + 1]) ++graph;
    PartMembers& members = parts[*part];
    members.rows.push_back(row);
    if (members.graphs.empty() || members.graphs.back() != graph) members.graphs.push_back(graph);
  }
  return parts;
}

}  // namespace napgnn
