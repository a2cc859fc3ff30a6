#pragma once

// Digests that know a node, a graph or an edge again, wherever it stands in a file. Models store them, so
// they must not change.

#include "datasets/graph/labels.hpp"

namespace napgnn {

/// Whether the ids are more than numbers that count the rows.
bool has_names(const Dataset& data, Level level);

/// With `any_spelling`, neither letter case nor leading zeros count, since spreadsheets change them.
std::vector<uint64_t> id_keys(const Dataset& data, Level level, bool any_spelling);

/// Of each row's value, whatever its letter case.
std::vector<uint64_t> value_keys(const Column& column);

/// Of the named node columns, within `rounds` prepared edges of a node; or of all the nodes of a graph. Empty
/// if the data lacks one of the columns.
std::vector<uint64_t> content_keys(const Dataset& data, Level level, const std::vector<std::string>& columns,
                                   int rounds);

/// For each of the file's edges: of its ends' ids, its values in the named columns that it has, and the
/// number of equal edges before it.
std::vector<uint64_t> edge_keys(const Dataset& data, const std::vector<std::string>& columns, bool directed);

}  // namespace napgnn
