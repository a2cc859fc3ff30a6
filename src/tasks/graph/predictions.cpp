#include "tasks/graph/predictions.hpp"

#include <utility>

#include "core/csv.hpp"
#include "models/graph/inference.hpp"

namespace napgnn {
namespace {

constexpr size_t kWriteBytes = size_t{1} << 20;

std::string id_of(const std::vector<std::string>& ids, int64_t index) {
  return ids.empty() ? std::to_string(index) : csv_text(ids[index]);
}

std::string answer_header(const Encoding& encoding) {
  const int64_t width = encoding.label.width();
  std::string header;
  const auto add_numbered = [&](const char* name) {
    for (int64_t c = 0; c < width; ++c) header += width == 1 ? concat(",", name) : concat(",", name, "_", c);
  };
  if (encoding.answer == Answer::kClass) {
    header = ",prediction";
    for (const std::string& name : encoding.label.categories) header += "," + csv_text("probability_" + name);
    return header;
  }
  add_numbered("prediction");
  if (encoding.answer == Answer::kLabels) add_numbered("probability");
  return header;
}

void append_numbers(std::span<const float> numbers, std::string& text) {
  for (const float number : numbers) text.append(",").append(csv_number(number));
}

/// Starts each row with its ids, and calls append(row, text) for the rest.
template <class Append>
void write_rows(const Dataset& data, Level level, const std::string& header, AtomicFile& out,
                const Append& append) {
  const bool by_node = level == Level::kNode;
  const bool names_graph = !by_node || data.num_graphs() > 1;
  std::string text = concat(names_graph ? "graph" : "", names_graph && by_node ? "," : "",
                            by_node ? "node" : "", header, "\n");
  for (int64_t row = 0, graph = 0; row < (by_node ? data.num_nodes() : data.num_graphs()); ++row) {
    while (by_node ? row >= data.node_offsets[graph + 1] : graph < row) ++graph;
    if (names_graph) text.append(id_of(data.graph_ids, graph)).append(by_node ? "," : "");
    if (by_node) text += id_of(data.node_ids, row);
    append(row, text);
    text += '\n';
    if (text.size() >= kWriteBytes) out.write(std::exchange(text, {}));
  }
  out.write(text);
}

}  // namespace

int64_t write_predictions(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size,
                          AtomicFile& out) {
  const Encoding& encoding = model.encoding();
  const Prediction prediction = predict_all(model, graphs, batch_size);
  write_rows(graphs.data(), encoding.level, answer_header(encoding), out,
             [&](int64_t row, std::string& text) {
               if (encoding.answer == Answer::kClass) {
                 text.append(",").append(csv_text(encoding.label.categories[prediction.classes[row]]));
               } else if (encoding.answer == Answer::kLabels) {
                 for (const float probability : prediction.values.row(row))
                   text += probability > 0.5F ? ",1" : ",0";
               }
               append_numbers(prediction.values.row(row), text);
             });
  return prediction.values.rows;
}

void write_embeddings(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Level level,
                      AtomicFile& out) {
  const Matrix embeddings = embed_all(model, graphs, batch_size, level);
  std::string header;
  for (int64_t c = 0; c < embeddings.cols; ++c) header += concat(",embedding_", c);
  write_rows(graphs.data(), level, header, out,
             [&](int64_t row, std::string& text) { append_numbers(embeddings.row(row), text); });
}

void write_attention(const GraphModel& model, const EncodedGraphs& graphs, AtomicFile& out) {
  const Dataset& data = graphs.data();
  const NetworkConfig& config = model.network().config();
  const int64_t heads = config.block.heads;
  const bool names_graph = data.num_graphs() > 1;

  std::string text = names_graph ? "graph,source,target,layer" : "source,target,layer";
  for (int64_t head = 0; head < heads; ++head) text += concat(",head_", head);
  text += '\n';
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    std::vector<std::vector<float>> layers;
    Pass pass = {.attention = &layers};
    model.network().forward(graphs.batch(model.backend(), {&graph, 1}), pass);
    if (layers.empty())
      fail_usage("--attention needs a model with attention layers; this one's are ", config.aggregator);
    for (int64_t edge = data.edge_offsets[graph], i = 0; edge < data.edge_offsets[graph + 1]; ++edge, ++i) {
      for (size_t layer = 0; layer < layers.size(); ++layer) {
        if (names_graph) text.append(id_of(data.graph_ids, graph)).append(",");
        for (const int32_t node : {data.src[edge], data.dst[edge]})
          text.append(id_of(data.node_ids, node)).append(",");
        text += std::to_string(layer);
        for (int64_t head = 0; head < heads; ++head)
          text.append(",").append(csv_number(layers[layer][i * heads + head]));
        text += '\n';
      }
      if (text.size() >= kWriteBytes) out.write(std::exchange(text, {}));
    }
  }
  out.write(text);
}

}  // namespace napgnn
