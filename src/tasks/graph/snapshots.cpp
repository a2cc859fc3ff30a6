#include "tasks/graph/snapshots.hpp"

#include "core/notes.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/transforms/times.hpp"
#include "datasets/transforms/transforms.hpp"
#include "models/graph/matching.hpp"

namespace napgnn {
namespace {

/// The first and the last time of the part's rows.
std::pair<double, double> period_of(const std::vector<double>& times, const RowParts& rows, Part part) {
  std::pair period(HUGE_VAL, -HUGE_VAL);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == part)
      period = {std::fmin(period.first, times[row]), std::fmax(period.second, times[row])};
  }
  return period;
}

}  // namespace

std::vector<bool> edges_known_by(const Dataset& data, Level level, const RowParts& rows, Part part) {
  const bool of_edges = target_of(level).has_two_ends();
  const bool by_source = data.settings.contains("time_by_source");
  const double last = period_of(row_times(data, level), rows, part).second;
  const std::vector<double> times = edge_times(data);
  const std::vector<double> of_nodes = node_times(data);
  std::vector<bool> known = edges_of_unknown_time(data);
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const bool in_time =
        !(known[e] && part != kTest) &&
        !(std::fmax(times[e], std::fmax(of_nodes[data.src[e]], of_nodes[data.dst[e]])) > last);
    const std::optional<Part> own = of_edges ? rows[e] : std::nullopt;
    known[e] = !own ? in_time : *own == part || (*own < part && (in_time || by_source));
  }
  return known;
}

Snapshot snapshot_for(Dataset data, Level level, const RowParts& rows, Part part) {
  const bool of_edges = target_of(level).has_two_ends();
  const std::vector<bool> known = edges_known_by(data, level, rows, part);
  const double last = period_of(row_times(data, level), rows, part).second;
  const std::vector<double> times = node_times(data);
  std::vector<bool> linked(data.num_nodes());
  std::vector<int64_t> edges;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (!known[e]) continue;
    linked[data.src[e]] = linked[data.dst[e]] = true;
    edges.push_back(e);
  }
  std::vector<int64_t> nodes;
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    if (linked[node] || (!of_edges && (rows[node] == part || times[node] <= last))) nodes.push_back(node);
  }
  RowParts own;
  for (const int64_t row : of_edges ? edges : nodes)
    own.push_back(rows[row] == part ? rows[row] : std::nullopt);
  select_edges(data, std::move(edges));
  if (std::ssize(nodes) < data.num_nodes()) select_nodes(data, nodes, {0, std::ssize(nodes)});
  return {std::move(data), std::move(own)};
}

void forget_unused_categories(Dataset& data) {
  for (std::vector<Column>* columns : {&data.node_columns, &data.edge_columns}) {
    for (Column& column : *columns) {
      if (column.categorical && is_input(column)) drop_unused_categories(column);
    }
  }
}

void prepare_like(Dataset& data, const Encoding& encoding) {
  conform_inputs(data, encoding, {}, or_silence({}));
  prepare_edges(data, encoding.edges);
}

PlanTable describe_times(const Dataset& data, Level level, const RowParts& rows) {
  if (!is_timed(data)) return {};
  const bool by_source = data.settings.contains("time_by_source");
  PlanTable table = {
      {"time", by_source
                   ? "each source's later edges are hidden from each part, but not those of other sources"
                   : "later nodes and edges are hidden from each part"}};
  const std::vector<double> times = row_times(data, level);
  const double first_held_out =
      std::min(period_of(times, rows, kVal).first, period_of(times, rows, kTest).first);
  if (!by_source && period_of(times, rows, kTrain).second > first_held_out) {
    table.push_back({"time",
                     "the data set's split trains on rows that are later than some that it holds out; "
                     "--split-column none splits by time alone",
                     true});
  }
  if (const int64_t unknown = std::ranges::count(edges_of_unknown_time(data), true); unknown > 0)
    table.push_back(
        {"time",
         counted(unknown, "edge") + " with no time: hidden from training and validation, and not scored",
         true});
  if (level != Level::kNode) return table;
  const int64_t undated = std::ranges::count_if(labelled_rows(*require_label(data).column),
                                                [&](int64_t row) { return std::isnan(times[row]); });
  if (undated > 0)
    table.push_back({"time", counted(undated, "labelled node") + " with no time: in no part", true});
  return table;
}

}  // namespace napgnn
