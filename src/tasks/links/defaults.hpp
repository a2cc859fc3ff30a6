#pragma once

#include "tasks/graph/options.hpp"

namespace napgnn {

/// All candidates for relations and for recommendations, and otherwise drawn pairs.
std::string usual_negatives(const LinkEncoding& links, const std::string& metric);

/// For a training graph with so many links to learn from.
GraphOptions link_defaults(const Dataset& data, const LinkEncoding& links, int64_t num_links,
                           const GraphOptions& asked, const Options& given);

}  // namespace napgnn
