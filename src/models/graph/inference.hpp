#pragma once

// Running a graph model over a whole data set.

#include "models/graph/graph_model.hpp"

namespace napgnn {

enum class Output {
  kLogits,  ///< Raw, for every node, graph or edge. For links, the nodes' rows that the decoder reads.
  kNodeEmbeddings,
  kGraphEmbeddings,
};

/// Does to `data` what was done to the training data, as far as its settings do not say that it was.
/// `notify` hears of values that the model cannot be trusted with.
EncodedGraphs encode_for(const Encoding& encoding, Dataset data, const Notify& notify);

/// A batch at a time, or run_by_layers() if is_large().
Matrix run_model(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Output output);

/// Whether it is a model, not of whole graphs, that a pass over a whole batch would take much memory for.
bool is_large(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size);

/// The same result for such a model that does not need whole graphs, a block at a time over all nodes, in
/// parts of about `part_edges`. It holds two layers' rows on the host, and one part on the device.
Matrix run_by_layers(const GraphModel& model, const EncodedGraphs& graphs, Output output,
                     int64_t part_edges = 1 << 17);

/// Whether each row of the model's target is of a type that has the label.
std::vector<bool> rows_with_answers(const Encoding& encoding, const Dataset& data);

/// In the user's units, with NaN and no class for the rows that have no answer. Throws, naming the row, if an
/// output is not finite.
Prediction predict_all(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size);
Matrix embed_all(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Level level);

}  // namespace napgnn
