#pragma once

// Tables of `source`, `target` and `score`, under the user's own ids, with `relation` if a model has several.
// Both functions return the number of rows.

#include "models/graph/graph_model.hpp"
#include "models/links/link_graph.hpp"
#include "tasks/links/pair_table.hpp"

namespace napgnn {

/// In the table's order. A pair with an unknown end has no score, and a note counts those.
int64_t write_pair_scores(const GraphModel& model, const LinkGraph& graph, const PairTable& pairs,
                          TableOutput& out, const Notify& notify);

/// `relations` has commas between its names, and is empty for all. It gives nothing if `progress` stopped it.
std::optional<int64_t> write_recommendations(const GraphModel& model, const LinkGraph& graph,
                                             const std::string& relations, int64_t k, TableOutput& out,
                                             const Progress& progress);

}  // namespace napgnn
