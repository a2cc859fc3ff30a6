#include "tasks/graph/row_keys.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/borrowed_numbers.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

bool are_names(const std::vector<std::string>& ids) {
  return std::any_of(ids.begin(), ids.end(), [&](const std::string& id) {
    return std::abs(plain_integer(id).value_or(INT64_MAX)) > 2 * std::ssize(ids);
  });
}

}  // namespace

bool has_names(const Dataset& data, Level level) {
  return are_names(level == Level::kNode && data.num_graphs() == 1 ? data.node_ids : data.graph_ids);
}

std::vector<uint64_t> id_keys(const Dataset& data, Level level, bool any_spelling) {
  const auto id = [any_spelling](const std::vector<std::string>& ids, int64_t row) {
    if (!any_spelling || ids.empty()) return id_at(ids, row);
    const std::string_view text = ids[row];
    return text.empty() ? std::string()
                        : folded(text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)));
  };
  std::vector<uint64_t> keys;
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    Hash of_graph;
    if (level == Level::kGraph || data.num_graphs() > 1) of_graph.add(id(data.graph_ids, graph));
    if (level == Level::kGraph) keys.push_back(of_graph.value());
    for (int64_t node = data.node_offsets[graph];
         level == Level::kNode && node < data.node_offsets[graph + 1]; ++node)
      keys.push_back(Hash(of_graph).add(id(data.node_ids, node)).value());
  }
  return keys;
}

std::vector<uint64_t> value_keys(const Column& column) {
  std::vector<uint64_t> keys(column.rows());
  if (column.categorical) {
    std::vector<uint64_t> of_code;
    of_code.reserve(column.categories.size());
    for (const std::string& name : column.categories) of_code.push_back(Hash().add(folded(name)).value());
    for (size_t row = 0; row < keys.size(); ++row)
      keys[row] = column.codes[row] == kMissingCode ? 0 : of_code[column.codes[row]];
    return keys;
  }
  for_each_run(column, [&](int64_t row, std::span<const float> numbers) {
    for (const float* values = numbers.data(); values != numbers.data() + numbers.size();
         values += column.width, ++row) {
      for (int64_t c = 0; c < column.width; ++c) {
        if (values[c] != 0 && !std::isnan(values[c]))
          keys[row] += random_word(std::bit_cast<uint32_t>(values[c]), c);
      }
    }
  });
  return keys;
}

std::vector<uint64_t> content_keys(const Dataset& data, Level level, const std::vector<std::string>& columns,
                                   int rounds) {
  std::vector<uint64_t> keys(data.num_nodes());
  for (const std::string& name : columns) {
    const auto column = std::find_if(data.node_columns.begin(), data.node_columns.end(),
                                     [&](const Column& one) { return one.name == name; });
    if (column == data.node_columns.end()) return {};
    const std::vector<uint64_t> values = value_keys(*column);
    for (size_t node = 0; node < keys.size(); ++node) keys[node] = random_word(keys[node], values[node]);
  }
  // The Weisfeiler-Lehman refinement, over each neighbour once.
  for (int round = 0; round < rounds; ++round) {
    std::vector<uint64_t> sums(keys.size());
    for (int64_t e = 0; e < data.num_edges(); ++e) {
      const bool repeats = e > 0 && data.src[e] == data.src[e - 1] && data.dst[e] == data.dst[e - 1];
      if (!repeats && data.src[e] != data.dst[e]) sums[data.dst[e]] += random_word(keys[data.src[e]], 0);
    }
    for (size_t node = 0; node < keys.size(); ++node) keys[node] = random_word(keys[node], sums[node]);
  }
  if (level == Level::kNode) return keys;
  std::vector<uint64_t> of_graphs(data.num_graphs());
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    for (int64_t node = data.node_offsets[graph]; node < data.node_offsets[graph + 1]; ++node)
      of_graphs[graph] += keys[node];
  }
  return of_graphs;
}

std::vector<uint64_t> edge_keys(const Dataset& data, const std::vector<std::string>& columns, bool directed) {
  const Dataset& edges = file_edges(data);
  const std::vector<uint64_t> nodes = id_keys(data, Level::kNode, true);
  std::vector<uint64_t> keys(edges.num_edges());
  for (size_t e = 0; e < keys.size(); ++e) {
    const uint64_t source = nodes[edges.src[e]];
    const uint64_t target = nodes[edges.dst[e]];
    keys[e] = directed || source < target ? random_word(source, target) : random_word(target, source);
  }
  for (const std::string& name : columns) {
    const auto column = std::ranges::find(edges.edge_columns, name, &Column::name);
    if (column == edges.edge_columns.end()) continue;
    const std::vector<uint64_t> values = value_keys(*column);
    for (size_t e = 0; e < keys.size(); ++e) keys[e] = random_word(keys[e], values[e]);
  }
  std::unordered_map<uint64_t, uint64_t> counts;
  for (uint64_t& key : keys) key = random_word(key, counts[key]++);
  return keys;
}

}  // namespace napgnn
