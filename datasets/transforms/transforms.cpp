#include "datasets/transforms/transforms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/borrowed_numbers.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/transforms/statistics.hpp"

namespace napgnn {
namespace {

using Indices = std::vector<int64_t>;

Indices training_rows(const Dataset& data, bool edges) {
  const Indices& offsets = edges ? data.edge_offsets : data.node_offsets;
  const Split* const split =
      data.splits.empty() || data.splits[0].train.empty() ? nullptr : data.splits.data();
  if (split != nullptr && split->level == Level::kNode && !edges) return split->train;
  Indices rows;
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    const bool by_graph = split != nullptr && split->level == Level::kGraph;
    if (by_graph && !std::binary_search(split->train.begin(), split->train.end(), graph)) continue;
    for (int64_t row = offsets[graph]; row < offsets[graph + 1]; ++row) rows.push_back(row);
  }
  return rows;
}

void standardise(Column& column, const Indices& rows) {
  std::vector<double> counts(column.width);
  std::vector<double> means(column.width);
  std::vector<double> squares(column.width);
  for (const int64_t row : rows) {
    for (int64_t c = 0; c < column.width; ++c) {
      const double value = column.exact(row * column.width + c);
      if (std::isnan(value)) continue;
      const double step = value - means[c];
      means[c] += step / ++counts[c];
      squares[c] += step * (value - means[c]);
    }
  }
  for (int64_t at = 0; at < std::ssize(column.numbers); ++at) {
    const int64_t c = at % column.width;
    const double deviation = squares[c] > 0 ? std::sqrt(squares[c] / counts[c]) : 1;
    column.numbers[at] = static_cast<float>((column.exact(at) - means[c]) / deviation);
  }
  column.doubles.clear();
}

}  // namespace

void select_nodes(Dataset& data, const Indices& rows, Indices offsets) {
  own_numbers(data);
  std::vector<int32_t> position(data.num_nodes(), -1);
  std::vector<std::string> ids(rows.size());
  for (int32_t node = 0; node < std::ssize(rows); ++node) {
    if (rows[node] == kNewRow) continue;
    position[rows[node]] = node;
    ids[node] = id_at(data.node_ids, rows[node]);
  }
  drop_plain_ids(data.node_ids = std::move(ids));
  data.node_offsets = std::move(offsets);
  if (!data.node_lines.empty()) {
    Indices lines;
    for (const int64_t row : rows) lines.push_back(row == kNewRow ? 0 : data.node_lines[row]);
    data.node_lines = std::move(lines);
  }
  for (Column& column : data.node_columns) select_rows(column, rows, NAN);
  for (Split& split : data.splits) {
    if (split.level != Level::kNode) continue;
    for (Indices* part : {&split.train, &split.val, &split.test}) {
      for (int64_t& node : *part) node = position[node];
      std::erase(*part, -1);
      std::sort(part->begin(), part->end());
    }
  }
  std::vector<bool> dropped(data.num_edges());
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    data.src[e] = position[data.src[e]];
    data.dst[e] = position[data.dst[e]];
    dropped[e] = data.src[e] < 0 || data.dst[e] < 0;
  }
  drop_edges(data, dropped);
}

std::vector<int64_t> divide_into_graphs(Dataset& data, const std::vector<int32_t>& graphs) {
  std::vector<int64_t> order(data.num_nodes());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return graphs[a] < graphs[b]; });
  std::vector<int64_t> offsets;
  std::vector<int64_t> members;
  for (int64_t i = 0; i < std::ssize(order); ++i) {
    if (i > 0 && graphs[order[i]] == graphs[order[i - 1]]) continue;
    offsets.push_back(i);
    members.push_back(order[i]);
  }
  offsets.push_back(data.num_nodes());
  const std::vector<int64_t> lines = std::exchange(data.node_lines, {});
  select_nodes(data, order, std::move(offsets));
  for (size_t i = 0; i < lines.size(); ++i) data.node_lines.push_back(lines[order[i]]);
  data.graph_ids.clear();
  for (Column& column : data.graph_columns) select_rows(column, std::vector<int64_t>(members.size()));
  return members;
}

void keep_largest_component(Dataset& data, const Notify& notify) {
  const Components components = find_components(data);
  Indices rows;
  Indices offsets = {0};
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    const auto first = components.of_node.begin() + data.node_offsets[graph];
    const auto last = components.of_node.begin() + data.node_offsets[graph + 1];
    const auto largest = std::max_element(
        first, last, [&](int32_t a, int32_t b) { return components.sizes[a] < components.sizes[b]; });
    for (auto node = first; node != last; ++node) {
      if (*node == *largest) rows.push_back(node - components.of_node.begin());
    }
    offsets.push_back(std::ssize(rows));
  }
  notify(concat("kept the largest component", data.num_graphs() > 1 ? " of each graph: " : ": ", rows.size(),
                " of ", data.num_nodes(), " nodes"));
  select_nodes(data, rows, std::move(offsets));
}

void standardise_features(Dataset& data, const Notify& notify) {
  own_numbers(data);
  int64_t count = 0;
  for (const bool edges : {false, true}) {
    const Indices rows = training_rows(data, edges);
    for (Column& column : edges ? data.edge_columns : data.node_columns) {
      if (column.role != Role::kFeature || column.categorical) continue;
      standardise(column, rows);
      count += column.width;
    }
  }
  notify(concat("standardised ", counted(count, "feature"),
                data.splits.empty() ? "" : " by the first split's training part"));
}

}  // namespace napgnn
