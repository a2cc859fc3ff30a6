#pragma once

// The adapter for Boost.Graph. It is the only header that needs Boost.

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <type_traits>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Any VertexListGraph that is an EdgeListGraph or an IncidenceGraph. Node i is the vertex whose index is i,
/// and the edges keep their order. `weight` is a property map of the edges, or nullptr. `index` is needed
/// only if the graph has no vertex index of its own.
template <class BoostGraph, class WeightMap = std::nullptr_t, class IndexMap = std::nullptr_t>
Dataset from_boost(const BoostGraph& graph, [[maybe_unused]] WeightMap weight = nullptr,
                   [[maybe_unused]] IndexMap index = nullptr) {
  if constexpr (std::is_null_pointer_v<IndexMap>) {
    return from_boost(graph, weight, get(boost::vertex_index, graph));
  } else {
    Dataset data = Dataset::of_edges(static_cast<int64_t>(num_vertices(graph)), {}, {});
    data.directed = boost::is_directed(graph);
    std::vector<float> weights;
    const auto add = [&](const auto& edge) {
      data.src.push_back(static_cast<int32_t>(get(index, source(edge, graph))));
      data.dst.push_back(static_cast<int32_t>(get(index, target(edge, graph))));
      if constexpr (!std::is_null_pointer_v<WeightMap>)
        weights.push_back(static_cast<float>(get(weight, edge)));
    };
    if constexpr (requires { edges(graph); }) {
      for (const auto& edge : boost::make_iterator_range(edges(graph))) add(edge);
    } else {
      data.directed = true;  // An undirected edge is met from both ends.
      for (const auto& vertex : boost::make_iterator_range(vertices(graph))) {
        for (const auto& edge : boost::make_iterator_range(out_edges(vertex, graph))) add(edge);
      }
    }
    data.edge_offsets.back() = data.num_edges();
    if constexpr (!std::is_null_pointer_v<WeightMap>)
      data.edge_columns.push_back(Column::of_numbers("weight", Role::kWeight, 1, std::move(weights)));
    return data;
  }
}

}  // namespace napgnn
