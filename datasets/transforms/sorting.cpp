#include "datasets/transforms/sorting.hpp"

#include <algorithm>
#include <numeric>

#include "datasets/graph/columns.hpp"
#include "datasets/graph/edge_order.hpp"
#include "datasets/transforms/times.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {

void sort_by_id(Dataset& data) {
  for (const Column& column : data.node_columns) {
    if (column.borrowed && column.rows() * column.width * int64_t{sizeof(float)} >= kLargeFeatureBytes)
      return;
  }
  const std::vector<int64_t> graphs = id_order(data.graph_ids, 0, data.num_graphs());
  std::vector<int64_t> nodes;
  std::vector<int64_t> offsets = {0};
  for (const int64_t graph : graphs) {
    const std::vector<int64_t> own =
        id_order(data.node_ids, data.node_offsets[graph], data.node_offsets[graph + 1]);
    nodes.insert(nodes.end(), own.begin(), own.end());
    offsets.push_back(std::ssize(nodes));
  }
  const bool graphs_move = !std::is_sorted(graphs.begin(), graphs.end());
  if (graphs_move || !std::is_sorted(nodes.begin(), nodes.end()))
    select_nodes(data, nodes, std::move(offsets));
  if (!graphs_move) return;
  std::vector<int64_t> place(graphs.size());
  std::vector<std::string> ids;
  for (const int64_t graph : graphs) {
    place[graph] = std::ssize(ids);
    ids.push_back(data.graph_ids[graph]);
  }
  data.graph_ids = std::move(ids);
  for (Column& column : data.graph_columns) select_rows(column, graphs);
  for (Split& split : data.splits) {
    if (split.level != Level::kGraph) continue;
    for (std::vector<int64_t>* part : {&split.train, &split.val, &split.test}) {
      for (int64_t& graph : *part) graph = place[graph];
      std::sort(part->begin(), part->end());
    }
  }
}

void sort_edges(Dataset& data) {
  std::vector<int64_t> rows(data.num_edges());
  std::iota(rows.begin(), rows.end(), 0);
  const EdgeOrder order(data);
  const std::vector<double> times = edge_times(data);
  const auto time = [&](int64_t e) { return std::isnan(times[e]) ? HUGE_VAL : times[e]; };
  std::ranges::stable_sort(rows, [&](int64_t a, int64_t b) {
    const std::pair first(data.src[a], data.dst[a]);
    const std::pair second(data.src[b], data.dst[b]);
    return first != second ? first < second : order(a, b) || (!order(b, a) && time(a) < time(b));
  });
  select_edges(data, std::move(rows));
}

}  // namespace napgnn
