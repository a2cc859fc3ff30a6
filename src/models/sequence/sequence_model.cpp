#include "models/sequence/sequence_model.hpp"

#include <algorithm>

#include "ops/slicing.hpp"

namespace napgnn {
namespace {

NetworkConfig fitted_to_task(NetworkConfig config, const SequenceTask& task) {
  config.block.sequences = true;
  config.node_inputs = {.categories = task.vocabulary + (task.positional ? task.length : 0)};
  config.readout.clear();
  config.first_nodes_only = task.readout == SequenceReadout::kFirstToken;
  config.outputs = task.readout == SequenceReadout::kLogitPerToken ? 1 : task.classes();
  return config;
}

}  // namespace

SequenceModel::SequenceModel(Backend& backend, const NetworkConfig& config, SequenceTask task, uint64_t seed)
    : task_(std::move(task)), network_(backend, fitted_to_task(config, task_), seed) {}

GraphBatch SequenceModel::batch(const Sequences& sequences, bool merge_equal) const {
  const NetworkConfig& config = network_.config();
  const bool needs_edges = !checked_aggregator(config.aggregator, config.block).has_complete_form;
  const bool merges = merge_equal && !needs_edges && !task_.positional && config.first_nodes_only;
  std::vector<int64_t> offsets = {0};
  std::vector<int32_t> codes;
  std::vector<int32_t> readers;
  std::vector<float> copies;
  std::vector<int32_t> latest_row(task_.vocabulary, -1);
  int32_t rows = 0;
  for (int64_t sequence = 0; sequence < sequences.count(); ++sequence) {
    for (int64_t position = 0; position < sequences.length; ++position) {
      const int32_t token = sequences.tokens[sequence * sequences.length + position];
      if (merges && latest_row[token] >= offsets.back()) {
        ++copies[latest_row[token]];
        continue;
      }
      if (merges) copies.push_back(1);
      codes.push_back(token);
      if (task_.positional) codes.push_back(static_cast<int32_t>(task_.vocabulary + position));
      readers.resize(codes.size(), rows);
      latest_row[token] = rows++;
    }
    offsets.push_back(rows);
  }
  const CompleteGraphs complete(backend(), std::move(offsets), std::move(copies));
  return {.graph = needs_edges ? complete.with_edges() : Graph(backend(), rows, {}, {}),
          .nodes = {.codes = Graph(backend(), config.node_inputs.categories, rows, codes, readers)},
          .complete = complete};
}

Tensor SequenceModel::logits(const GraphBatch& batch, Pass& pass) const {
  const Tensor out = network_.forward(batch, pass);
  return task_.readout == SequenceReadout::kLogitPerToken ? fold_column(out, batch.complete->num_graphs())
                                                          : out;
}

std::vector<int32_t> SequenceModel::answers(const Tensor& logits, int64_t length) const {
  const std::vector<float> values = logits.to_host();
  if (!std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); })) return {};
  const int64_t allowed = task_.positional ? std::min(length, logits.cols()) : logits.cols();
  std::vector<int32_t> best(logits.rows());
  for (int64_t row = 0; row < logits.rows(); ++row) {
    const float* const first = &values[row * logits.cols()];
    best[row] = static_cast<int32_t>(std::max_element(first, first + allowed) - first);
  }
  return best;
}

}  // namespace napgnn
