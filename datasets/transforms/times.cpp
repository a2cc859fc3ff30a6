#include "datasets/transforms/times.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/target.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {
namespace {

constexpr int64_t kTimeShares = 10;

std::vector<const Column*> time_columns(const Dataset& data, const std::vector<Column>& columns) {
  std::vector<std::string> names = split_at(lower_case(value_of(data.settings, "time")), ',');
  names.push_back(lower_case(value_of(data.settings, "time")));
  std::vector<const Column*> found;
  for (const Column& column : columns) {
    if (!column.categorical && std::ranges::count(names, lower_case(column.name)) > 0)
      found.push_back(&column);
  }
  return found;
}

std::vector<double> own_times(const Dataset& data, const std::vector<Column>& columns, int64_t rows) {
  std::vector<double> times(rows, NAN);
  for (const Column* column : time_columns(data, columns)) {
    for (int64_t row = 0; row < rows; ++row) times[row] = std::fmax(times[row], column->exact(row));
  }
  return times;
}

}  // namespace

std::vector<double> node_times(const Dataset& data) {
  return own_times(data, data.node_columns, data.num_nodes());
}

std::vector<double> edge_times(const Dataset& data) {
  std::vector<double> times = own_times(data, data.edge_columns, data.num_edges());
  const std::vector<double> of_nodes = node_times(data);
  const std::vector<bool> unknown = edges_of_unknown_time(data);
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (std::isnan(times[e]) && !unknown[e])
      times[e] = std::fmax(of_nodes[data.src[e]], of_nodes[data.dst[e]]);
  }
  return times;
}

std::vector<double> row_times(const Dataset& data, Level level) {
  std::vector<double> of_edges = edge_times(data);
  if (target_of(level).has_two_ends()) return of_edges;
  std::vector<double> times = node_times(data);
  std::vector<double> first(times.size(), NAN);
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    for (const int32_t node : {data.src[e], data.dst[e]}) first[node] = std::fmin(first[node], of_edges[e]);
  }
  for (size_t node = 0; node < times.size(); ++node)
    times[node] = std::isnan(times[node]) ? first[node] : times[node];
  return times;
}

std::vector<bool> edges_of_unknown_time(const Dataset& data) {
  const Column* const relations = find_types(data.edge_columns);
  const std::vector<double> times = own_times(data, data.edge_columns, data.num_edges());
  std::vector<bool> unknown(times.size());
  for (const Column* column : time_columns(data, data.edge_columns)) {
    const std::vector<bool> owned = owned_rows(owning_types(*column, relations), relations, data.num_edges());
    for (size_t e = 0; e < times.size(); ++e) unknown[e] = unknown[e] || (owned[e] && std::isnan(times[e]));
  }
  return unknown;
}

Split split_by_time(const Dataset& data, const std::vector<double>& times, std::vector<int64_t> rows) {
  std::ranges::stable_sort(rows, {}, [&](int64_t row) { return times[row]; });
  const int64_t share = std::max<int64_t>(1, std::ssize(rows) / kTimeShares);
  Split split;
  for (std::vector<int64_t>* part : {&split.test, &split.val}) {
    for (; !rows.empty() && (std::ssize(*part) < share || times[rows.back()] == times[part->back()]);
         rows.pop_back())
      part->push_back(rows.back());
  }
  split.train = std::move(rows);
  if (split.train.empty())
    fail(data.source, "the column of --time has too few different times to divide the rows into three parts");
  return split;
}

Split split_each_source_by_time(const Dataset& data, const std::vector<double>& times,
                                std::vector<int64_t> edges) {
  std::ranges::stable_sort(edges, {},
                           [&](int64_t e) { return std::tuple(data.src[e], times[e], data.dst[e]); });
  Split split;
  for (auto first = edges.begin(); first != edges.end();) {
    const auto end =
        std::find_if(first, edges.end(), [&](int64_t e) { return data.src[e] != data.src[*first]; });
    const int64_t share = (end - first) / kTimeShares;
    split.train.insert(split.train.end(), first, end - 2 * share);
    split.val.insert(split.val.end(), end - 2 * share, end - share);
    split.test.insert(split.test.end(), end - share, end);
    first = end;
  }
  if (split.test.empty())
    fail(data.source, "--time-by-source needs sources with ", kTimeShares, " edges or more");
  return split;
}

}  // namespace napgnn
