#include "tasks/graph/prediction_files.hpp"

#include <algorithm>

#include "core/csv.hpp"
#include "core/notes.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/label_rule.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/inference.hpp"

namespace napgnn {
namespace {

std::string id_of(const TableOutput& out, const std::vector<std::string>& ids, int64_t index) {
  return ids.empty() ? std::to_string(index) : out.field(ids[index]);
}

std::string numbered_names(const char* name, int64_t width) {
  std::string names;
  for (int64_t c = 0; c < width; ++c) names += width == 1 ? concat(",", name) : concat(",", name, "_", c);
  return names;
}

std::string answer_header(const TableOutput& out, const Encoding& encoding) {
  const bool is_class = encoding.answer == Answer::kClass;
  std::string header = numbered_names("prediction", is_class ? 1 : encoding.label.width());
  for (const std::string& name : encoding.label.categories) header += "," + out.field("probability_" + name);
  return encoding.answer == Answer::kLabels ? header + numbered_names("probability", encoding.label.width())
                                            : header;
}

/// The data's own answers in the model's terms, if it has them.
std::optional<Column> true_label(const Dataset& data, const Encoding& encoding) {
  const std::vector<Column>& columns = target_of(encoding.level).columns(data);
  const auto named = [&](const std::string& name) {
    return std::find_if(columns.begin(), columns.end(),
                        [&](const Column& one) { return lower_case(one.name) == lower_case(name); });
  };
  std::vector<Column> parts;
  for (const std::string& name : named(encoding.label.name) != columns.end()
                                     ? std::vector{encoding.label.name}
                                     : split_at(encoding.label.name, ',')) {
    if (named(name) == columns.end()) return std::nullopt;
    Column& part = parts.emplace_back(*named(name));
    try {
      if (encoding.data_settings.contains("unlabelled"))
        mark_unlabelled(part, encoding.data_settings.at("unlabelled"));
      conform(part, encoding.label, {}, data.source, or_silence({}));
    } catch (const Error&) {
      return std::nullopt;  // Predicting needs no label, so an unreadable one is just not known.
    }
  }
  std::vector<const Column*> pointers(parts.size());
  std::transform(parts.begin(), parts.end(), pointers.begin(), [](const Column& one) { return &one; });
  Column label = parts.size() == 1 ? parts[0] : join_numbers(encoding.label.name, Role::kLabel, pointers);
  const std::vector<int32_t> matches = match_categories(label, encoding.label);
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] != kMissingCode) label.categories[i] = encoding.label.categories[matches[i]];
  }
  return count_missing(label) < label.rows() * label.width ? std::optional(label) : std::nullopt;
}

void append_label(const TableOutput& out, const Column& label, int64_t row, std::string& text) {
  if (label.categorical) text.append(",").append(out.field(value_text(label, row)));
  for (int64_t at = row * label.width; !label.categorical && at < (row + 1) * label.width; ++at)
    text.append(",").append(label.doubles.empty() ? csv_number(label.numbers[at])
                                                  : csv_number(label.doubles[at]));
}

void append_numbers(std::span<const float> numbers, std::string& text) {
  for (const float number : numbers) text.append(",").append(csv_number(number));
}

/// A column that says which row is meant.
struct IdColumn {
  std::string name;
  std::function<std::string(int64_t row)> text;
};

/// Such as payment_id, since two nodes may have many edges.
const Column* find_edge_ids(const Dataset& edges, const std::vector<bool>& wanted) {
  const int64_t first = std::ranges::find(wanted, true) - wanted.begin();
  for (const Column& column : edges.edge_columns) {
    if (column.role == Role::kAttribute && column.width == 1 && lower_case(column.name).ends_with("id") &&
        first < column.rows() && !value_text(column, first).empty())
      return &column;
  }
  return nullptr;
}

/// After the graph's.
std::vector<IdColumn> id_columns(const Dataset& data, Level level, const std::vector<bool>& wanted) {
  std::vector<IdColumn> columns;
  const Column* const types = find_types(data.node_columns);
  const auto add_node = [&](const std::string& name, const std::string& type_name,
                            const std::vector<int32_t>* ends) {
    const auto node = [ends](int64_t row) { return ends == nullptr ? row : (*ends)[row]; };
    columns.push_back({name, [&data, node](int64_t row) { return own_id(data, node(row)); }});
    if (types != nullptr)
      columns.push_back({type_name, [types, node](int64_t row) { return type_at(types, node(row)); }});
  };
  if (level == Level::kNode) add_node("node", "type", nullptr);
  if (level != Level::kEdge) return columns;
  const Dataset& edges = file_edges(data);
  for (const Column* column : {find_edge_ids(edges, wanted), find_types(edges.edge_columns)}) {
    if (column != nullptr)
      columns.push_back({column->name, [column](int64_t row) { return value_text(*column, row); }});
  }
  add_node("source", "source_type", &edges.src);
  add_node("target", "target_type", &edges.dst);
  return columns;
}

/// Starts each wanted row with its ids, and calls append(row, text) for the rest.
template <class Append>
void write_rows(const Dataset& data, Level level, const std::vector<bool>& wanted, const std::string& header,
                TableOutput& out, const Append& append) {
  mark_ids_as_text(data, out);
  std::vector<IdColumn> columns = id_columns(data, level, wanted);
  const std::vector<int64_t> offsets = target_of(level).offsets(data);
  if (level == Level::kGraph || data.num_graphs() > 1) {
    columns.insert(columns.begin(), {"graph", [&](int64_t row) {
                                       return id_at(data.graph_ids, std::ranges::upper_bound(offsets, row) -
                                                                        offsets.begin() - 1);
                                     }});
  }
  std::string text;
  for (const IdColumn& column : columns) text.append(text.empty() ? "" : ",").append(out.field(column.name));
  out << text << header << "\n";
  for (int64_t row = 0; row < offsets.back(); ++row) {
    if (!wanted[row]) continue;
    text.clear();
    for (const IdColumn& column : columns)
      text.append(&column == columns.data() ? "" : ",").append(out.field(column.text(row)));
    append(row, text);
    out << (text += '\n');
  }
}

}  // namespace

void mark_ids_as_text(const Dataset& data, TableOutput& out) {
  if (!are_integers(data.graph_ids)) out.mark_as_text("graph");
  for (int64_t node = 0; node < std::ssize(data.node_ids); ++node) {
    if (plain_integer(own_id(data, node))) continue;
    for (const char* name : {"node", "source", "target"}) out.mark_as_text(name);
    return;
  }
}

int64_t write_predictions(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size,
                          const std::optional<SeenRows>& seen, TableOutput& out) {
  const Encoding& encoding = model.encoding();
  const Prediction prediction = predict_all(model, graphs, batch_size);
  const std::optional<Column> label = seen ? true_label(graphs.data(), encoding) : std::nullopt;
  RowParts parts =
      seen ? seen->parts_in(graphs.data(), encoding.level, label ? &*label : nullptr) : RowParts();
  if (std::count(parts.begin(), parts.end(), std::nullopt) == std::ssize(parts)) parts.clear();
  const std::vector<std::string>& classes = encoding.label.categories;
  if (!are_integers(classes) && classes != std::vector<std::string>{"false", "true"}) {
    for (const char* name : {"prediction", "label"}) out.mark_as_text(name);
  }
  const std::string header = concat(answer_header(out, encoding), parts.empty() ? "" : ",part",
                                    label ? numbered_names("label", label->width) : "");
  const std::vector<bool> answered = rows_with_answers(encoding, graphs.data());
  write_rows(graphs.data(), encoding.level, answered, header, out, [&](int64_t row, std::string& text) {
    if (encoding.answer == Answer::kClass) {
      text.append(",").append(out.field(encoding.label.categories[prediction.classes[row]]));
    } else if (encoding.answer == Answer::kLabels) {
      for (const float probability : prediction.values.row(row))
        text += probability > encoding.threshold ? ",1" : ",0";
    }
    append_numbers(prediction.values.row(row), text);
    if (!parts.empty()) text += ',';
    if (const std::optional<Part> part = parts.empty() ? std::nullopt : parts[row]) text += kPartNames[*part];
    if (label) append_label(out, *label, row, text);
  });
  return std::ranges::count(answered, true);
}

void write_embeddings(const GraphModel& model, const EncodedGraphs& graphs, int64_t batch_size, Level level,
                      TableOutput& out) {
  const Matrix embeddings = embed_all(model, graphs, batch_size, level);
  std::string header;
  for (int64_t c = 0; c < embeddings.cols; ++c) header += concat(",embedding_", c);
  write_rows(graphs.data(), level, std::vector(embeddings.rows, true), header, out,
             [&](int64_t row, std::string& text) { append_numbers(embeddings.row(row), text); });
}

void write_attention(const GraphModel& model, const EncodedGraphs& graphs, TableOutput& out) {
  const Dataset& data = graphs.data();
  const NetworkConfig& config = model.network().config();
  mark_ids_as_text(data, out);
  for (const char* name : {"source", "target"}) {
    if (find_types(data.node_columns) != nullptr) out.mark_as_text(name);  // As TYPE:ID.
  }
  const int64_t heads = config.block.heads;
  const bool names_graph = data.num_graphs() > 1;

  std::string text = names_graph ? "graph,source,target,layer" : "source,target,layer";
  for (int64_t head = 0; head < heads; ++head) text += concat(",head_", head);
  const Column* const directions = graphs.is_directed() ? find_directions(data) : nullptr;
  text += directions == nullptr ? "\n" : ",direction\n";
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    std::vector<std::vector<float>> layers;
    Pass pass = {.attention = &layers};
    model.network().forward(graphs.batch(model.backend(), {&graph, 1}), pass);
    if (layers.empty())
      fail_usage("--attention needs a model with attention layers; this one's are ", config.aggregator);
    for (int64_t edge = data.edge_offsets[graph], i = 0; edge < data.edge_offsets[graph + 1]; ++edge, ++i) {
      for (size_t layer = 0; layer < layers.size(); ++layer) {
        if (names_graph) text.append(id_of(out, data.graph_ids, graph)).append(",");
        for (const int32_t node : {data.src[edge], data.dst[edge]})
          text.append(id_of(out, data.node_ids, node)).append(",");
        text += std::to_string(layer);
        for (int64_t head = 0; head < heads; ++head)
          text.append(",").append(csv_number(layers[layer][i * heads + head]));
        if (directions != nullptr) {
          const float direction = directions->numbers[edge];
          text += direction > 0 ? ",forward" : direction < 0 ? ",reverse" : ",loop";
        }
        text += '\n';
      }
      out << text;
      text.clear();
    }
  }
  out << text;
}

}  // namespace napgnn
