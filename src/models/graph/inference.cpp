#include "models/graph/inference.hpp"

#include <algorithm>
#include <numeric>

#include "core/notes.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "cpu/cpu.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/edge_transforms.hpp"
#include "datasets/graph/edges.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/neighborhoods.hpp"
#include "models/links/links.hpp"

namespace napgnn {
namespace {

std::vector<int64_t> counting(int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void append(Matrix& all, const Tensor& part) {
  all.cols = part.cols();
  all.values.resize((all.rows + part.rows()) * all.cols);
  part.backend().download(part.data(), part.size() * sizeof(float), all.values.data() + all.rows * all.cols);
  all.rows += part.rows();
}

Tensor upload_rows(Backend& backend, const Matrix& all, const std::vector<int64_t>& rows) {
  constexpr size_t kRowsAtOnce = 512;
  constexpr size_t kLookAhead = 16;
  Tensor picked(backend, std::ssize(rows), all.cols);
  std::vector<float> some(kRowsAtOnce * all.cols);
  for (size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, rows.size() - first);
    for (size_t i = first; i < first + count; ++i) {
      if (i + kLookAhead < rows.size()) __builtin_prefetch(&all.values[rows[i + kLookAhead] * all.cols]);
      std::copy_n(&all.values[rows[i] * all.cols], all.cols, &some[(i - first) * all.cols]);
    }
    backend.upload(some.data(), count * all.cols * sizeof(float), picked.data() + first * all.cols);
  }
  return picked;
}

Matrix means_by_graph(const Matrix& nodes, const std::vector<int64_t>& offsets) {
  Matrix means = {std::ssize(offsets) - 1, nodes.cols};
  for (int64_t graph = 0; graph < means.rows; ++graph) {
    std::vector<double> sums(nodes.cols);
    for (int64_t node = offsets[graph]; node < offsets[graph + 1]; ++node)
      std::transform(sums.begin(), sums.end(), nodes.row(node).begin(), sums.begin(), std::plus<>());
    const auto count = static_cast<double>(std::max<int64_t>(1, offsets[graph + 1] - offsets[graph]));
    for (const double sum : sums) means.values.push_back(static_cast<float>(sum / count));
  }
  return means;
}

Matrix checked(Matrix all, const Dataset& data, Level level) {
  const auto wrong =
      std::find_if(all.values.begin(), all.values.end(), [](float value) { return !std::isfinite(value); });
  if (wrong == all.values.end()) return all;
  fail(data.source, "the model's output is not finite for ", level_name(level), " ",
       target_of(level).id(data, (wrong - all.values.begin()) / all.cols));
}

/// The outputs for the file's edges, from the embeddings of all nodes.
Matrix decode_edges(const GraphModel& model, const EncodedGraphs& graphs, const Matrix& nodes,
                    int64_t part_edges) {
  const int64_t count = file_edges(graphs.data()).num_edges();
  Matrix all = {0, model.network().config().outputs};
  while (all.rows < count) {
    std::vector<int64_t> ends;
    const std::vector<int64_t> edges = counting(all.rows, std::min(part_edges, count - all.rows));
    const PairBatch pairs =
        graphs.edge_pairs(model.backend(), edges, 2 * std::ssize(edges), [&](int32_t node) {
          ends.push_back(node);
          return static_cast<int32_t>(ends.size() - 1);
        });
    append(all, model.network().head(upload_rows(model.backend(), nodes, ends), pairs));
  }
  return all;
}

void to_answers(const Encoding& encoding, Prediction& result) {
  const int64_t width = result.values.cols;
  if (encoding.answer == Answer::kClass) {
    result.classes = classify_rows({result.values.values.data(), result.values.rows, width, width});
    for (int64_t row = 0; encoding.threshold != 0.5 && row < result.values.rows; ++row) {
      const bool found = result.values.row(row)[encoding.positive] > encoding.threshold;
      result.classes[row] = found ? encoding.positive : 1 - encoding.positive;
    }
    return;
  }
  for (int64_t row = 0; row < result.values.rows; ++row) {
    const std::span values(&result.values.values[row * width], width);
    if (encoding.answer == Answer::kNumbers) {
      for (int64_t c = 0; c < width; ++c)
        values[c] = static_cast<float>(double{values[c]} * encoding.label.scale[c] + encoding.label.shift[c]);
    } else {
      for (float& value : values) value = static_cast<float>(1 / (1 + std::exp(-double{value})));
    }
  }
}

}  // namespace

EncodedGraphs encode_for(const Encoding& encoding, Dataset data, const Notify& notify) {
  Options to_do = encoding.data_settings;
  for (const auto& done : data.settings) to_do.erase(done.first);
  for (const ColumnEncoding& input : encoding.node_inputs) {
    Column* const column = find_column(data.node_columns, input.name);
    if (column != nullptr) column->role = Role::kFeature;  // Even if it is this file's label.
  }
  for (Column& column : data.edge_columns) column.role = column.is_label() ? Role::kAttribute : column.role;
  if (const std::vector<std::string> types = split_at(value_of(to_do, "end_types"), ',');
      types.size() == 2 && types[0] != types[1] &&
      find_column(data.node_columns, encoding.node_type) == nullptr) {
    const int64_t before = data.num_nodes();
    separate_ends(data, {types[0], types[1]});
    if (data.num_nodes() > before)
      fail(data.source, "some of its nodes are both a ", types[0], " and a ", types[1],
           "; read it with end_types, as in training");
  }
  Column* const weight = to_do.contains("weight") ? find_column(data.edge_columns, to_do["weight"]) : nullptr;
  if (weight != nullptr && weight->width == 1) {
    for (Column& column : data.edge_columns)
      column.role = column.role == Role::kWeight ? Role::kAttribute : column.role;
    make_weight(*weight = to_numbers(*weight, {}, data.source), data.source, notify);
  }
  for (const ColumnEncoding& input : encoding.edge_inputs) {
    // With no edges a column may be left out, though the added loops need it.
    if (data.num_edges() > 0) break;
    take_column(data.edge_columns, input.name);
    data.edge_columns.push_back(
        {input.name, Role::kFeature, input.categorical, input.categorical ? 1 : input.width()});
  }
  conform_inputs(data, encoding, {}, notify);
  transform_edges(data, to_do, encoding.edges.plan_version, or_silence({}));
  if (encoding.level == Level::kPair) merge_links(data, encoding.links);
  prepare_edges(data, encoding.edges);
  return {std::move(data), encoding, notify};
}

bool is_large(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size) {
  // A GPU may spend a quarter of its memory, since going by layers takes every row to the host and back.
  const double most_floats =
      std::max(128e6, static_cast<double>(model.backend().device_bytes()) / 4 / sizeof(float));
  constexpr double kRowsPerNode = 6;
  const NetworkConfig& config = model.network().config();
  if (model.encoding().level == Level::kGraph || config.needs_whole_graphs()) return false;
  const Dataset& data = graphs.data();
  const double edge_floats = 4 + (graphs.edges().has_own_rows() ? config.block.dim : 0) +
                             (config.labels_edges ? 2 * config.block.dim : 0);
  const double floats =
      (kRowsPerNode * config.block.dim + 2 * config.node_inputs.numbers) * data.num_nodes() +
      edge_floats * data.num_edges();
  return floats * std::min(batch_size, data.num_graphs()) / data.num_graphs() > most_floats;
}

Matrix run_model(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Output output) {
  if (is_large(model, graphs, batch_size)) return run_by_layers(model, graphs, output);
  const Network& network = model.network();
  Matrix all;
  for (int64_t first = 0; first < graphs.num_graphs(); first += batch_size) {
    const GraphBatch batch =
        graphs.batch(model.backend(), counting(first, std::min(batch_size, graphs.num_graphs() - first)));
    Pass pass;
    const Tensor result =
        output == Output::kLogits ? network.forward(batch, pass) : network.node_embeddings(batch, pass);
    append(all, output == Output::kGraphEmbeddings && batch.membership
                    ? network.graph_embeddings(result, batch)
                    : result);
  }
  const bool by_node = output == Output::kGraphEmbeddings && model.encoding().level != Level::kGraph;
  if (by_node) return means_by_graph(all, graphs.data().node_offsets);
  return all;
}

Matrix run_by_layers(const GraphModel& model, const EncodedGraphs& graphs, Output output,
                     int64_t part_edges) {
  constexpr int64_t kEdgesPerNode = 8;  // What a receiver counts for in the size of a part.
  const Network& network = model.network();
  const int64_t num_nodes = graphs.data().num_nodes();
  Neighborhoods neighborhoods(graphs);
  Pass pass;
  Matrix rows;
  for (size_t layer = 0; layer <= network.blocks().size(); ++layer) {
    const bool answers =
        layer == network.blocks().size() && output == Output::kLogits && !network.config().labels_edges;
    Matrix next;
    reserve_large(next.values, num_nodes * (answers ? network.config().outputs : network.config().block.dim));
    while (next.rows < num_nodes) {
      std::vector<int64_t> nodes;
      for (int64_t size = 0, node = next.rows; size < part_edges && node < num_nodes; ++node) {
        nodes.push_back(node);
        size += neighborhoods.degree(node) + kEdgesPerNode;
      }
      Tensor result;
      if (layer == 0) {
        result = network.encode(graphs.nodes().gather(nodes).on(model.backend()), pass);
      } else {
        const GraphBatch part = neighborhoods.part_for(nodes, {}).on(model.backend());
        result = network.blocks()[layer - 1]->forward(upload_rows(model.backend(), rows, nodes), part, pass);
      }
      append(next, answers ? network.head(result) : result);
    }
    rows = std::move(next);
  }
  if (output == Output::kGraphEmbeddings) return means_by_graph(rows, graphs.data().node_offsets);
  if (output == Output::kLogits && network.config().labels_edges)
    return decode_edges(model, graphs, rows, part_edges);
  return rows;
}

std::vector<bool> rows_with_answers(const Encoding& encoding, const Dataset& data) {
  const Target& target = target_of(encoding.level);
  return owned_rows(encoding.label.owners, find_types(target.columns(data)), target.rows(data));
}

Prediction predict_all(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size) {
  const Encoding& encoding = model.encoding();
  Prediction result = {
      checked(run_model(model, graphs, batch_size, Output::kLogits), graphs.data(), encoding.level)};
  to_answers(encoding, result);
  const std::vector<bool> answered = rows_with_answers(encoding, graphs.data());
  for (int64_t row = 0; row < result.values.rows; ++row) {
    if (answered[row]) continue;
    std::fill_n(&result.values.values[row * result.values.cols], result.values.cols, NAN);
    if (!result.classes.empty()) result.classes[row] = kMissingCode;
  }
  return result;
}

Matrix embed_all(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Level level) {
  if (target_of(level).has_two_ends()) fail_usage("embeddings are of nodes or of graphs");
  const Output output = level == Level::kGraph                   ? Output::kGraphEmbeddings
                        : model.encoding().level == Level::kPair ? Output::kLogits
                                                                 : Output::kNodeEmbeddings;
  return checked(run_model(model, graphs, batch_size, output), graphs.data(), level);
}

}  // namespace napgnn
