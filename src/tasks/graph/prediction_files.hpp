#pragma once

// CSV files of what a model says, under the user's own ids and class names.

#include "datasets/io/table_output.hpp"
#include "models/graph/graph_model.hpp"
#include "tasks/graph/seen_rows.hpp"

namespace napgnn {

/// Unless they are all integers.
void mark_ids_as_text(const Dataset& data, TableOutput& out);

/// A row for each node, graph or edge of a type that has the label. Returns their number. With `seen`, rows
/// end in their part in training and their true label, where any is known.
int64_t write_predictions(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size,
                          const std::optional<SeenRows>& seen, TableOutput& out);

void write_embeddings(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Level level,
                      TableOutput& out);

/// A row for each edge that the model sees, in each layer, with the weight of each head. Throws a UsageError
/// if the model's aggregator gives edges no weights.
void write_attention(const GraphModel& model, const EncodedGraphs& graphs, TableOutput& out);

}  // namespace napgnn
