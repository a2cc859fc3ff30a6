#include "models/graph/encoded_graphs.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/graph/columns.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/target.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/structure_inputs.hpp"

namespace napgnn {
namespace {

/// Next month's payments all lie past the dates of training, where a model's answers are arbitrary. So a
/// graph whose edges are mostly of another period has their dates moved together, until their median is in
/// the middle of the training period. The times between its edges stay as they are.
Dataset in_training_period(Dataset data, const Encoding& encoding, const Notify& notify) {
  const Column* const directions = find_directions(data);
  for (const ColumnEncoding& input : encoding.edge_inputs) {
    Column* const column =
        is_date_notation(input.notation) ? find_column(data.edge_columns, input.name) : nullptr;
    if (column == nullptr || column->categorical || column->width != 1 || directions == nullptr) continue;
    std::vector<double> dates(data.num_edges());
    for (int64_t e = 0; e < data.num_edges(); ++e)
      dates[e] = directions->numbers[e] == 0 ? NAN : column->exact(e);
    bool moved = false;
    for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
      const std::span own(dates.begin() + data.edge_offsets[graph],
                          dates.begin() + data.edge_offsets[graph + 1]);
      std::vector<double> known;
      std::copy_if(own.begin(), own.end(), std::back_inserter(known),
                   [](double date) { return !std::isnan(date); });
      if (known.empty()) continue;
      const auto median = known.begin() + std::ssize(known) / 2;
      std::nth_element(known.begin(), median, known.end());
      if (*median >= input.least[0] && *median <= input.most[0]) continue;
      for (double& date : own) date += (input.least[0] + input.most[0]) / 2 - *median;
      moved = true;
    }
    if (!moved) continue;
    *column = Column::of_doubles(column->name, column->role, 1, std::move(dates));
    notify(concat(data.source, ": the dates of the edge column '", input.name,
                  "' lie outside the range of training, and are moved together into that period"));
  }
  return data;
}

std::vector<Column> structure_columns(const Dataset& data, const Encoding& encoding) {
  std::vector<Column> columns;
  if (encoding.reads_degrees())
    columns =
        encoding.reads_edges ? degree_columns(data) : degree_columns({.node_offsets = data.node_offsets});
  for (const ColumnEncoding& input : encoding.summary_inputs)
    columns.push_back(input.name == kWalksName         ? walk_returns(data, input.width())
                      : input.name == kLearnedRowsName ? learned_rows(data, input)
                                                       : std::move(edge_summaries(data).front()));
  return columns;
}

RowsToEncode node_rows(const Dataset& data, const std::vector<Column>& structure, const Encoding& encoding) {
  MatchedColumns inputs = encoding.reads_degrees()
                              ? match_columns(structure, degree_encodings(), data.source, "node")
                              : match_columns(data.node_columns, encoding.node_inputs, data.source, "node");
  for (auto& more : match_columns(structure, encoding.summary_inputs, data.source, "node"))
    inputs.push_back(std::move(more));
  return {data.source,
          "node",
          data.num_nodes(),
          std::move(inputs),
          nullptr,
          false,
          find_types(data.node_columns)};
}

std::vector<float> weights_of(const Dataset& data, const Encoding& encoding, const Notify& notify) {
  constexpr double kFarRatio = 100;
  const Column* const column = find_weight(data);
  std::vector<float> weights(data.num_edges(), 1);
  if (column == nullptr) {
    notify(data.source +
           ": the model was trained with edge weights; there are none here, so each counts as their mean");
    return weights;
  }
  const Column* const directions = find_directions(data);
  double sum = 0;
  double count = 0;
  for (size_t e = 0; e < weights.size(); ++e) {
    if (directions != nullptr && directions->numbers[e] == 0) continue;
    weights[e] = static_cast<float>(column->numbers[e] / encoding.weight_unit);
    sum += std::abs(weights[e]);
    ++count;
  }
  if (encoding.edges.plan_version > 1 && sum > 0 && (sum > kFarRatio * count || count > kFarRatio * sum)) {
    notify(concat(data.source, ": the weights in '", column->name, "' are ", sum / count,
                  " times those of training on average, which is far outside what the model has seen"));
  }
  return weights;
}

std::vector<int64_t> rows_of(const std::vector<int64_t>& offsets, std::span<const int64_t> graphs) {
  std::vector<int64_t> rows;
  for (const int64_t graph : graphs) {
    for (int64_t row = offsets[graph]; row < offsets[graph + 1]; ++row) rows.push_back(row);
  }
  return rows;
}

}  // namespace

EncodedGraphs::EncodedGraphs(Dataset data, const Encoding& encoding, const Notify& notify)
    : level_(encoding.level),
      data_(in_training_period(std::move(data), encoding, notify)),
      row_offsets_(target_of(level_).offsets(data_)),
      structure_(structure_columns(data_, encoding)),
      nodes_(node_rows(data_, structure_, encoding), notify),
      edges_({data_.source, "edge", data_.num_edges(),
              match_columns(data_.edge_columns, encoding.edge_inputs, data_.source, "edge"),
              find_directions(data_), encoding.direction_inputs, find_types(data_.edge_columns)},
             notify),
      directions_(encoding.edges.flow == Flow::kBothWays ? find_directions(data_) : nullptr) {
  if (encoding.edge_weights) edge_weights_ = weights_of(data_, encoding, notify);
  // A small graph's batch is not worth it, and under plan version 1 a resumed run must round as it did.
  constexpr int64_t kEdgesInType = 4, kMostTypes = 1 << 16;
  if (encoding.edges.plan_version > 1 && (data_.num_graphs() == 1 || !encoding.edge_type.empty()))
    edges_.find_equal_rows(std::min(data_.num_edges() / kEdgesInType, kMostTypes));
}

std::vector<float> EncodedGraphs::edge_signs(std::span<const int64_t> edges,
                                             std::span<const float> weights) const {
  std::vector<float> signs(directions_ == nullptr ? 0 : edges.size());
  for (size_t i = 0; i < signs.size(); ++i)
    signs[i] = directions_->numbers[edges[i]] * (weights.empty() ? 1 : weights[i]);
  return signs;
}

GraphBatch EncodedGraphs::batch(Backend& backend, std::span<const int64_t> graphs) const {
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<float> weights;
  std::vector<int32_t> graph_of_node;
  std::vector<int64_t> offsets = {0};
  for (int32_t position = 0; position < std::ssize(graphs); ++position) {
    const int64_t graph = graphs[position];
    const auto shift = static_cast<int32_t>(offsets.back() - data_.node_offsets[graph]);
    const auto append = [&](const auto& all, auto& some, int32_t plus) {
      const auto added = some.insert(some.end(), all.begin() + data_.edge_offsets[graph],
                                     all.begin() + data_.edge_offsets[graph + 1]);
      std::for_each(added, some.end(), [plus](auto& value) { value += plus; });
    };
    append(data_.src, src, shift);
    append(data_.dst, dst, shift);
    if (edge_weights_) append(*edge_weights_, weights, 0);
    offsets.push_back(data_.node_offsets[graph + 1] + shift);
    graph_of_node.resize(offsets.back(), position);
  }
  GraphBatch batch = {Graph(backend, offsets.back(), src, dst),
                      nodes_.gather(rows_of(data_.node_offsets, graphs)).on(backend)};
  if (!edges_.empty())
    edges_.gather_by_type(rows_of(data_.edge_offsets, graphs)).set_as_edges(batch, src, dst);
  if (edge_weights_) batch.edge_weights = Tensor(backend, std::ssize(weights), 1, weights);
  if (is_directed())
    batch.edge_signs =
        Tensor(backend, std::ssize(src), 1, edge_signs(rows_of(data_.edge_offsets, graphs), weights));
  if (level_ == Level::kGraph) batch.membership = Graph::segments(backend, std::ssize(graphs), graph_of_node);
  if (level_ == Level::kEdge) {
    std::vector<int32_t> places(data_.num_nodes());
    int32_t place = 0;
    for (const int64_t node : rows_of(data_.node_offsets, graphs)) places[node] = place++;
    batch.pairs = edge_pairs(backend, output_rows(graphs), place, [&](int32_t node) { return places[node]; });
  }
  batch.complete.emplace(backend, std::move(offsets));
  return batch;
}

std::vector<int64_t> EncodedGraphs::output_rows(std::span<const int64_t> graphs) const {
  return rows_of(row_offsets_, graphs);
}

PairBatch EncodedGraphs::edge_pairs(Backend& backend, std::span<const int64_t> edges, int64_t nodes,
                                    const std::function<int32_t(int32_t)>& place) const {
  const FileEdges& file = *data_.file_edges;
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<int64_t> prepared;
  for (const int64_t edge : edges) {
    src.push_back(place(file.rows.src[edge]));
    dst.push_back(place(file.rows.dst[edge]));
    prepared.push_back(file.prepared[edge]);
  }
  return {Graph(backend, nodes, src, dst), edges_.gather(prepared).on(backend)};
}

uint64_t EncodedGraphs::fingerprint() const {
  Hash hash;
  hash.add(data_.node_offsets)
      .add(data_.src)
      .add(data_.dst)
      .add(edge_weights_.value_or(std::vector<float>()));
  if (is_directed()) hash.add(directions_->numbers);
  nodes_.add_to(hash);
  edges_.add_to(hash);
  return hash.value();
}

}  // namespace napgnn
