#include <boost/polygon/voronoi_builder.hpp>
#include <boost/polygon/voronoi_diagram.hpp>

#include "datasets/generators/salsa/random_graphs.hpp"

namespace napgnn::salsa {

std::vector<Edge> delaunay(const std::vector<GridPoint>& points) {
  boost::polygon::default_voronoi_builder builder;
  for (const GridPoint& point : points) builder.insert_point(point.x, point.y);
  boost::polygon::voronoi_diagram<double> diagram;
  builder.construct(&diagram);

  // Two points are joined when their Voronoi cells share a side.
  std::vector<Edge> edges;
  for (const auto& side : diagram.edges()) {
    const auto u = static_cast<int>(side.cell()->source_index());
    const auto v = static_cast<int>(side.twin()->cell()->source_index());
    if (u < v) edges.push_back({u, v});
  }
  // Weights are drawn in this order, which must not be the library's to choose.
  std::sort(edges.begin(), edges.end(),
            [](const Edge& a, const Edge& b) { return std::pair(a.u, a.v) < std::pair(b.u, b.v); });
  return edges;
}

}  // namespace napgnn::salsa
