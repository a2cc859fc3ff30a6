#include "datasets/graph/edge_transforms.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/edge_order.hpp"

namespace napgnn {
namespace {

using Indices = std::vector<int64_t>;

/// Each edge's pair of ends and its row, sorted.
std::vector<std::pair<int64_t, int64_t>> sorted_pairs(const Dataset& data, bool ordered) {
  std::vector<std::pair<int64_t, int64_t>> pairs(data.num_edges());
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const bool swap = !ordered && data.src[e] > data.dst[e];
    pairs[e] = {int64_t{swap ? data.dst[e] : data.src[e]} << 32 | (swap ? data.src[e] : data.dst[e]), e};
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace

void select_edges(Dataset& data, Indices rows) {
  std::vector<int32_t> graph_of;
  for (int32_t graph = 0; graph < data.num_graphs(); ++graph)
    graph_of.resize(data.node_offsets[graph + 1], graph);
  data.edge_offsets.assign(data.node_offsets.size(), 0);
  for (const int64_t e : rows) {
    if (graph_of[data.src[e]] != graph_of[data.dst[e]]) fail(data.source, "edge ", e, " joins two graphs");
    ++data.edge_offsets[graph_of[data.src[e]] + 1];
  }
  std::partial_sum(data.edge_offsets.begin(), data.edge_offsets.end(), data.edge_offsets.begin());
  const auto earlier = [&](int64_t a, int64_t b) { return graph_of[data.src[a]] < graph_of[data.src[b]]; };
  if (!std::is_sorted(rows.begin(), rows.end(), earlier)) std::stable_sort(rows.begin(), rows.end(), earlier);
  for (std::vector<int32_t>* ends : {&data.src, &data.dst}) {
    std::vector<int32_t> kept(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) kept[i] = (*ends)[rows[i]];
    *ends = std::move(kept);
  }
  for (Column& column : data.edge_columns) select_rows(column, rows);
}

int64_t drop_edges(Dataset& data, const std::vector<bool>& dropped) {
  Indices rows;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (!dropped[e]) rows.push_back(e);
  }
  const int64_t count = data.num_edges() - std::ssize(rows);
  select_edges(data, std::move(rows));
  return count;
}

void make_undirected(Dataset& data, int plan_version, const Notify& notify) {
  auto pairs = sorted_pairs(data, false);
  const Dataset no_values;
  const EdgeOrder order(plan_version == 1 ? no_values : data);
  const auto earlier = [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : order(a.second, b.second);
  };
  std::stable_sort(pairs.begin(), pairs.end(), earlier);
  std::vector<bool> dropped(pairs.size());
  int64_t unmatched = 0;  // Kept edges that wait for an equal reverse: positive if they run upwards.
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (i > 0 && earlier(pairs[i - 1], pairs[i])) unmatched = 0;
    const int64_t e = pairs[i].second;
    const int64_t direction = data.src[e] <= data.dst[e] ? 1 : -1;
    dropped[e] = unmatched * direction < 0;
    unmatched += direction;
  }
  data.directed = false;
  if (const int64_t count = drop_edges(data, dropped); count > 0)
    notify("made undirected, dropping " + counted(count, "reverse edge"));
}

void drop_duplicates(Dataset& data, const Notify& notify) {
  const auto pairs = sorted_pairs(data, data.directed);
  std::vector<bool> dropped(pairs.size());
  for (size_t i = 1; i < pairs.size(); ++i) dropped[pairs[i].second] = pairs[i].first == pairs[i - 1].first;
  notify("dropped " + counted(drop_edges(data, dropped), "duplicate edge"));
}

void drop_loops(Dataset& data, const Notify& notify) {
  std::vector<bool> dropped(data.num_edges());
  for (int64_t e = 0; e < data.num_edges(); ++e) dropped[e] = data.src[e] == data.dst[e];
  notify("dropped " + counted(drop_edges(data, dropped), "self loop"));
}

void transform_edges(Dataset& data, const Options& settings, int plan_version, const Notify& notify) {
  if (settings.contains("drop_loops")) drop_loops(data, notify);
  if (settings.contains("undirected")) make_undirected(data, plan_version, notify);
  if (settings.contains("drop_duplicates")) drop_duplicates(data, notify);
}

}  // namespace napgnn
