#pragma once

#include <optional>

#include "datasets/formats/table/tables.hpp"

namespace napgnn {

/// The graph, if the table is an adjacency matrix. Its header has not been taken.
std::optional<Dataset> read_if_matrix(const TextFile& file, const TableStart& table, const Notify& notify);

}  // namespace napgnn
