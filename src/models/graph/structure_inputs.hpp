#pragma once

// Inputs of nodes that come from their edges, which are prepared.

#include "models/graph/encoding.hpp"

namespace napgnn {

/// For nodes with no features: log(1 + degree), and the degree as a category, the last for all higher ones.
std::vector<Column> degree_columns(const Dataset& data);
std::vector<ColumnEncoding> degree_encodings();

/// For directed data: the number of each node's incoming and outgoing edges. Attention weights are normalised
/// over a neighbourhood, so a model would otherwise be slow to learn its size.
std::vector<Column> edge_summaries(const Dataset& data);

/// BlockConfig::mean_log_degree, over the nodes of these graphs.
float mean_log_degree(const Dataset& data, const std::vector<int64_t>& graphs);

inline constexpr const char* kWalksName = "random walks";

/// For k from 1 to `steps`, the chance that a random walk is back at its node after k steps. It takes no
/// loops, and ignores weights. Throws Error if that would take many minutes.
Column walk_returns(const Dataset& data, int64_t steps);

inline constexpr const char* kLearnedRowsName = "learned rows";

/// A node's id as a category, which gives it a row of weights of its own: for `all` nodes, or for those of
/// the types that have none of the encoding's node inputs.
ColumnEncoding fit_learned_rows(const Dataset& data, const Encoding& encoding, bool all);

/// The column for that encoding. Throws if it knows none of the nodes.
Column learned_rows(const Dataset& data, const ColumnEncoding& encoding);

}  // namespace napgnn
