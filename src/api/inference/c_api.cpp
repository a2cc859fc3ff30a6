#include "api/inference/c_api.hpp"

#include <algorithm>
#include <array>

#include "datasets/graph/validate.hpp"

struct napgnn_model {
  napgnn::Model model;
};

namespace {

using napgnn::Column;
using napgnn::fail_usage;
using napgnn::c_api::copied;
using napgnn::c_api::create;
using napgnn::c_api::guarded;
using napgnn::c_api::last_error;
using napgnn::c_api::required;

/// make(rows) gives the column, which replaces any of its name.
template <class Make>
napgnn_status set_column(napgnn_graph* graph, int32_t owner, const Make& make) noexcept {
  return guarded([&] {
    napgnn::Dataset& data = required(graph, "graph")->data;
    if (owner != NAPGNN_NODES && owner != NAPGNN_EDGES)
      fail_usage("owner is ", owner, "; expected NAPGNN_NODES or NAPGNN_EDGES");
    Column column = make(owner == NAPGNN_NODES ? data.num_nodes() : data.num_edges());
    std::vector<Column>& columns = owner == NAPGNN_NODES ? data.node_columns : data.edge_columns;
    std::erase_if(columns, [&](const Column& old) { return old.name == column.name; });
    columns.push_back(std::move(column));
  });
}

napgnn_matrix matrix_of(napgnn::Prediction prediction) {
  napgnn_matrix matrix = {std::move(prediction.values), std::move(prediction.classes), "",
                          std::move(prediction.src), std::move(prediction.dst)};
  for (const std::string& note : prediction.notes) matrix.notes += note + "\n";
  return matrix;
}

}  // namespace

const char* napgnn_version(void) { return NAPGNN_VERSION; }

const char* napgnn_last_error(void) { return last_error.c_str(); }

napgnn_status napgnn_model_load(const char* path, const char* device, int32_t threads, napgnn_model** model) {
  return create(model, [&] {
    return napgnn::Model::load(required(path, "path"), {device ? device : "cpu", threads});
  });
}

void napgnn_model_free(napgnn_model* model) { delete model; }

int32_t napgnn_model_level(const napgnn_model* model) {
  if (model == nullptr) return -1;
  constexpr std::array kLevels = {NAPGNN_NODES, NAPGNN_GRAPH, NAPGNN_EDGES, NAPGNN_PAIRS};  // As Level.
  return kLevels.at(static_cast<size_t>(model->model.level()));
}

int64_t napgnn_model_num_classes(const napgnn_model* model) {
  return model ? std::ssize(model->model.classes()) : 0;
}

const char* napgnn_model_class_name(const napgnn_model* model, int64_t index) {
  return index >= 0 && index < napgnn_model_num_classes(model) ? model->model.classes()[index].c_str()
                                                               : nullptr;
}

napgnn_status napgnn_graph_create(int64_t num_nodes, int64_t num_edges, const int32_t* src,
                                  const int32_t* dst, napgnn_graph** graph) {
  return create(graph, [&] {
    if (num_nodes < 1 || num_edges < 0)
      fail_usage(num_nodes, " nodes and ", num_edges, " edges; expected at least 1 and 0");
    auto data =
        napgnn::Dataset::of_edges(num_nodes, copied(src, num_edges, "src"), copied(dst, num_edges, "dst"));
    napgnn::validate(data);
    return data;
  });
}

void napgnn_graph_free(napgnn_graph* graph) { delete graph; }

napgnn_status napgnn_graph_set_numbers(napgnn_graph* graph, int32_t owner, const char* name,
                                       const float* values, int64_t width) {
  return set_column(graph, owner, [&](int64_t rows) {
    if (width < 1 || width > INT32_MAX) fail_usage("width is ", width, "; expected 1 to ", INT32_MAX);
    return Column::of_numbers(required(name, "name"), napgnn::Role::kFeature, width,
                              copied(values, rows * width, "values"));
  });
}

napgnn_status napgnn_graph_set_categories(napgnn_graph* graph, int32_t owner, const char* name,
                                          const char* const* values) {
  return set_column(graph, owner, [&](int64_t rows) {
    std::vector<std::string> texts;
    for (const char* text : copied(values, rows, "values")) texts.emplace_back(text ? text : "");
    return Column::of_text(required(name, "name"), napgnn::Role::kFeature, texts);
  });
}

napgnn_status napgnn_graph_set_ids(napgnn_graph* graph, const char* const* ids) {
  return guarded([&] {
    napgnn::Dataset& data = required(graph, "graph")->data;
    std::vector<std::string> texts;
    for (const char* id : copied(ids, data.num_nodes(), "ids")) texts.emplace_back(required(id, "an id"));
    data.node_ids = std::move(texts);
  });
}

napgnn_status napgnn_graph_set_weights(napgnn_graph* graph, const float* weights) {
  return set_column(graph, NAPGNN_EDGES, [&](int64_t rows) {
    return Column::of_numbers("weight", napgnn::Role::kWeight, 1, copied(weights, rows, "weights"));
  });
}

napgnn_status napgnn_predict(const napgnn_model* model, const napgnn_graph* graph, napgnn_matrix** result) {
  return create(result, [&] {
    return matrix_of(required(model, "model")->model.predict(required(graph, "graph")->data));
  });
}

napgnn_status napgnn_score_pairs(const napgnn_model* model, const napgnn_graph* graph, const char* relation,
                                 int64_t num_pairs, const int32_t* src, const int32_t* dst,
                                 napgnn_matrix** result) {
  return create(result, [&] {
    if (num_pairs < 0) fail_usage("num_pairs is ", num_pairs, "; expected at least 0");
    return matrix_of(required(model, "model")
                         ->model.score_pairs(required(graph, "graph")->data, copied(src, num_pairs, "src"),
                                             copied(dst, num_pairs, "dst"), relation ? relation : ""));
  });
}

napgnn_status napgnn_top_k(const napgnn_model* model, const napgnn_graph* graph, const char* relation,
                           int64_t k, napgnn_matrix** result) {
  return create(result, [&] {
    return matrix_of(
        required(model, "model")->model.top_k(required(graph, "graph")->data, k, relation ? relation : ""));
  });
}

napgnn_status napgnn_embed(const napgnn_model* model, const napgnn_graph* graph, int32_t level,
                           napgnn_matrix** result) {
  return create(result, [&] {
    if (level != NAPGNN_NODES && level != NAPGNN_GRAPH)
      fail_usage("level is ", level, "; expected NAPGNN_NODES or NAPGNN_GRAPH");
    return required(model, "model")
        ->model.embed(required(graph, "graph")->data,
                      level == NAPGNN_NODES ? napgnn::Level::kNode : napgnn::Level::kGraph);
  });
}

int64_t napgnn_matrix_rows(const napgnn_matrix* matrix) { return matrix ? matrix->matrix.rows : 0; }

int64_t napgnn_matrix_cols(const napgnn_matrix* matrix) { return matrix ? matrix->matrix.cols : 0; }

const float* napgnn_matrix_values(const napgnn_matrix* matrix) {
  return matrix ? matrix->matrix.values.data() : nullptr;
}

const int32_t* napgnn_matrix_classes(const napgnn_matrix* matrix) {
  return matrix && !matrix->classes.empty() ? matrix->classes.data() : nullptr;
}

const int32_t* napgnn_matrix_sources(const napgnn_matrix* matrix) {
  return matrix && !matrix->src.empty() ? matrix->src.data() : nullptr;
}

const int32_t* napgnn_matrix_targets(const napgnn_matrix* matrix) {
  return matrix && !matrix->dst.empty() ? matrix->dst.data() : nullptr;
}

const char* napgnn_matrix_notes(const napgnn_matrix* matrix) { return matrix ? matrix->notes.c_str() : ""; }

void napgnn_matrix_free(napgnn_matrix* matrix) { delete matrix; }
