#pragma once

#include <optional>

#include "core/fail.hpp"
#include "napgnn/dataset.hpp"
#include "reasoning/config.hpp"

namespace napgnn {

/// The user's name for a node.
std::string node_name(const Dataset& data, int64_t node);

/// The sample of an algorithm on a user's one graph, with the first frame of its hints and the exact outputs.
///
/// The graph is brought into the form that the algorithm was trained on, with a note for each change: edges
/// may be made symmetric, of parallel ones the lightest stays, and weights above 1 are scaled down. `source`
/// is a node's name, which must be given exactly if the algorithm has a source.
Sample sample_on_graph(const reasoning::Signature& algorithm, bool sparse, const Dataset& data,
                       const std::optional<std::string>& source, const Notify& notify);

}  // namespace napgnn
