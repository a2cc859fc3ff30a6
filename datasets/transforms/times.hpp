#pragma once

// When each node and edge came to be, by the columns of --time. NaN stands for no time.

#include "napgnn/dataset.hpp"

namespace napgnn {

inline bool is_timed(const Dataset& data) { return data.settings.contains("time"); }

/// Each node's own.
std::vector<double> node_times(const Dataset& data);

/// Each edge's own, or else that of its later end.
std::vector<double> edge_times(const Dataset& data);

/// Those of the rows of `level`. A node with none has that of its first edge.
std::vector<double> row_times(const Dataset& data, Level level);

/// Whether each edge should have a time of its own and has none, so that it may be of any time.
std::vector<bool> edges_of_unknown_time(const Dataset& data);

/// The last tenth of `rows` test, and the tenth before them validate. Rows of one time stay together. All
/// have a time. Throws if a part would be empty.
Split split_by_time(const Dataset& data, const std::vector<double>& times, std::vector<int64_t> rows);

/// The same shares of each source's edges, rounded down. Equal times follow the targets' order.
Split split_each_source_by_time(const Dataset& data, const std::vector<double>& times,
                                std::vector<int64_t> edges);

}  // namespace napgnn
