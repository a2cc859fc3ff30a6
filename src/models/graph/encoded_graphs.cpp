#include "models/graph/encoded_graphs.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

std::vector<ColumnEncoding> degree_encodings() {
  std::vector<std::string> names(kDegreeCategories);
  for (size_t degree = 0; degree < names.size(); ++degree) names[degree] = std::to_string(degree);
  return {{.name = "log degree", .shift = {0}, .scale = {1}, .fallback = {0}}, {"degree", true, names}};
}

std::vector<Column> degree_columns(const Dataset& data) {
  std::vector<float> logs(data.num_nodes());
  std::vector<int32_t> degrees(data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) degrees[data.dst[e]] += data.src[e] == data.dst[e] ? 0 : 1;
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    logs[node] = static_cast<float>(std::log1p(degrees[node]));
    degrees[node] = std::min<int32_t>(degrees[node], kDegreeCategories - 1);
  }
  const std::vector<ColumnEncoding> encodings = degree_encodings();
  return {Column::of_numbers(encodings[0].name, Role::kFeature, 1, std::move(logs)),
          Column::of_codes(encodings[1].name, Role::kFeature, encodings[1].categories, std::move(degrees))};
}

std::vector<float> weights_of(const Dataset& data, const Notify& notify) {
  if (const Column* const column = find_weight(data)) return column->numbers;
  notify(data.source + ": the model was trained with edge weights; there are none here, so each counts as 1");
  return std::vector<float>(data.num_edges(), 1);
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
      data_(std::move(data)),
      degrees_(encoding.node_inputs.empty() ? degree_columns(data_) : std::vector<Column>()),
      nodes_(data_.source, "node", data_.num_nodes(), degrees_.empty() ? data_.node_columns : degrees_,
             degrees_.empty() ? encoding.node_inputs : degree_encodings(), notify),
      edges_(data_.source, "edge", data_.num_edges(), data_.edge_columns, encoding.edge_inputs, notify) {
  if (encoding.edge_weights) edge_weights_ = weights_of(data_, notify);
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
  if (!edges_.empty()) batch.edges = edges_.gather(rows_of(data_.edge_offsets, graphs)).on(backend);
  if (edge_weights_) batch.edge_weights = Tensor(backend, std::ssize(weights), 1, weights);
  if (level_ == Level::kGraph) batch.membership = Graph::segments(backend, std::ssize(graphs), graph_of_node);
  batch.complete.emplace(backend, std::move(offsets));
  return batch;
}

std::vector<int64_t> EncodedGraphs::output_rows(std::span<const int64_t> graphs) const {
  if (level_ == Level::kGraph) return {graphs.begin(), graphs.end()};
  return rows_of(data_.node_offsets, graphs);
}

uint64_t EncodedGraphs::fingerprint() const {
  Hash hash;
  hash.add(data_.node_offsets)
      .add(data_.src)
      .add(data_.dst)
      .add(edge_weights_.value_or(std::vector<float>()));
  nodes_.add_to(hash);
  edges_.add_to(hash);
  return hash.value();
}

}  // namespace napgnn
