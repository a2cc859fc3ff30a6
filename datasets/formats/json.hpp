#pragma once

#include "datasets/formats/common/read_options.hpp"
#include "datasets/io/text.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn::formats::json {

/// Node-link JSON. Whole numbers in links may be ids or positions in the list of nodes; where both would do,
/// `prefer_positions` decides. The roles are left to the caller.
Dataset read_node_link(const TextFile& file, bool prefer_positions, const ReadOptions& options,
                       const Notify& notify);

}  // namespace napgnn::formats::json
