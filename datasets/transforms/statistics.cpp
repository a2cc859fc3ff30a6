#include "datasets/transforms/statistics.hpp"

#include <algorithm>
#include <bit>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include "datasets/graph/labels.hpp"

namespace napgnn {
namespace {

/// Holds each edge in both directions.
using SimpleGraph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, uint32_t, uint64_t>;

SimpleGraph simple_graph(const Dataset& data) {
  std::vector<uint64_t> keys;
  keys.reserve(data.num_edges());
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const auto [low, high] = std::minmax(data.src[e], data.dst[e]);
    if (low != high) keys.push_back(static_cast<uint64_t>(low) << 32 | high);
  }
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  edges.reserve(2 * keys.size());
  for (const uint64_t key : keys) {
    edges.emplace_back(key >> 32, static_cast<uint32_t>(key));
    edges.emplace_back(static_cast<uint32_t>(key), key >> 32);
  }
  return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
          static_cast<uint32_t>(data.num_nodes())};
}

Components components_of(const SimpleGraph& graph) {
  Components components{std::vector<int32_t>(num_vertices(graph))};
  // With every edge in both directions, the strong components are the connected ones.
  const auto of_node =
      boost::make_iterator_property_map(components.of_node.begin(), get(boost::vertex_index, graph));
  components.sizes.resize(boost::strong_components(graph, of_node));
  for (const int32_t component : components.of_node) ++components.sizes[component];
  return components;
}

void add_homophily(const SimpleGraph& graph, const Column& classes, Statistics& statistics) {
  std::vector<double> class_ends(classes.categories.size());
  double ends = 0;
  double alike = 0;
  for (uint32_t node = 0; node < num_vertices(graph); ++node) {
    const int32_t code = classes.codes[node];
    for (auto [other, last] = adjacent_vertices(node, graph); code != kMissingCode && other != last;
         ++other) {
      if (classes.codes[*other] == kMissingCode) continue;
      ++ends;
      ++class_ends[code];
      alike += classes.codes[*other] == code ? 1 : 0;
    }
  }
  if (ends == 0) return;
  statistics.homophily = alike / ends;
  double chance = 0;
  for (const double count : class_ends) chance += (count / ends) * (count / ends);
  if (chance < 1) statistics.adjusted_homophily = (alike / ends - chance) / (1 - chance);
}

}  // namespace

Components find_components(const Dataset& data) { return components_of(simple_graph(data)); }

Statistics compute_statistics(const Dataset& data) {
  const SimpleGraph graph = simple_graph(data);
  Statistics statistics;
  std::vector<int64_t> degrees(data.num_nodes());
  for (uint32_t node = 0; node < degrees.size(); ++node) {
    degrees[node] = static_cast<int64_t>(out_degree(node, graph));
    const size_t bin = std::bit_width(out_degree(node, graph));
    statistics.degree_histogram.resize(std::max(statistics.degree_histogram.size(), bin + 1));
    ++statistics.degree_histogram[bin];
  }
  std::sort(degrees.begin(), degrees.end());
  statistics.least_degree = degrees.front();
  statistics.most_degree = degrees.back();
  statistics.mean_degree = static_cast<double>(num_edges(graph)) / static_cast<double>(degrees.size());
  statistics.median_degree =
      static_cast<double>(degrees[(degrees.size() - 1) / 2] + degrees[degrees.size() / 2]) / 2;
  const std::vector<int64_t> sizes = components_of(graph).sizes;
  statistics.components = std::ssize(sizes);
  statistics.largest_component = *std::max_element(sizes.begin(), sizes.end());
  const std::optional<Label> label = find_label(data);
  if (label && label->level == Level::kNode && label->column->categorical)
    add_homophily(graph, *label->column, statistics);
  return statistics;
}

}  // namespace napgnn
