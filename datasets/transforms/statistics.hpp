#pragma once

#include <optional>
#include <vector>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Connected components, whatever the directions.
struct Components {
  std::vector<int32_t> of_node;
  std::vector<int64_t> sizes;
};

Components find_components(const Dataset& data);

/// Of the simple graph: no directions, loops or repeats.
struct Statistics {
  int64_t least_degree = 0, most_degree = 0;
  double mean_degree = 0, median_degree = 0;
  std::vector<int64_t> degree_histogram;  ///< Nodes of degree 0, 1, 2 to 3, 4 to 7 and so on.
  int64_t components = 0, largest_component = 0;

  /// For node classes: the share of the edges between labelled nodes that stay within a class, and that share
  /// rescaled so that chance gives 0 (the adjusted homophily of Platonov et al., 2023).
  std::optional<double> homophily, adjusted_homophily;
};

Statistics compute_statistics(const Dataset& data);

}  // namespace napgnn
