#include "models/graph/graph_model.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "model_file/weights.hpp"

namespace napgnn {
namespace {

using Json = nlohmann::json;

constexpr const char* kKind = "graph network";
// In the order of the enumerators.
constexpr std::array<std::string_view, 2> kLevelNames = {"node", "graph"};
constexpr std::array<std::string_view, 3> kAnswerNames = {"class", "labels", "numbers"};

Json column_to_json(const ColumnEncoding& column) {
  if (column.categorical) return {{"name", column.name}, {"categories", column.categories}};
  return {
      {"name", column.name}, {"shift", column.shift}, {"scale", column.scale}, {"fallback", column.fallback}};
}

ColumnEncoding column_from_json(const Json& json) {
  ColumnEncoding column = {json.at("name"), json.contains("categories")};
  if (column.categorical) {
    json.at("categories").get_to(column.categories);
    return column;
  }
  json.at("shift").get_to(column.shift);
  json.at("scale").get_to(column.scale);
  json.at("fallback").get_to(column.fallback);
  if (column.scale.size() != column.shift.size() || column.fallback.size() != column.shift.size()) {
    fail_usage("the statistics of '", column.name, "' differ in length");
  }
  return column;
}

Json columns_to_json(const std::vector<ColumnEncoding>& columns) {
  Json list = Json::array();
  for (const ColumnEncoding& column : columns) list.push_back(column_to_json(column));
  return list;
}

std::vector<ColumnEncoding> columns_from_json(const Json& list) {
  std::vector<ColumnEncoding> columns;
  for (const Json& column : list) columns.push_back(column_from_json(column));
  return columns;
}

Encoding encoding_from_json(const Json& json) {
  return {.directed = json.at("directed"),
          .self_loops = json.at("self_loops"),
          .node_inputs = columns_from_json(json.at("node_inputs")),
          .edge_inputs = columns_from_json(json.at("edge_inputs")),
          .edge_weights = json.at("edge_weights"),
          .level = enum_named<Level>(kLevelNames, json.at("level").get<std::string>()),
          .answer = enum_named<Answer>(kAnswerNames, json.at("answer").get<std::string>()),
          .label = column_from_json(json.at("label")),
          .data_settings = json.value("data_settings", std::map<std::string, std::string>())};
}

NetworkConfig network_from_json(const Json& json, const TensorFile& file) {
  NetworkConfig config = {.aggregator = json.at("aggregator"),
                          .block = {.dim = json.at("dim"),
                                    .heads = json.at("heads"),
                                    .epsilon = json.at("epsilon"),
                                    .mean_log_degree = json.value("mean_log_degree", 1.F),
                                    .global = json.value("global", false)},
                          .layers = json.at("layers"),
                          .readout = json.at("readout"),
                          .sum_scale = json.at("sum_scale")};
  // The network is built before its weights are matched, so a wild size must not get that far.
  const auto head = file.tensors.find("head.weight");
  if (config.block.dim < 1 || config.layers > std::ssize(file.tensors) || head == file.tensors.end() ||
      config.block.dim > std::ssize(head->second.values)) {
    fail_usage("its sizes do not fit its tensors");
  }
  return config;
}

NetworkConfig fitted_to(NetworkConfig config, const Encoding& encoding) {
  config.node_inputs = encoding.node_widths();
  config.block.edge_inputs = encoding.edge_widths();
  config.outputs = encoding.label.width();
  if (encoding.level == Level::kNode) {
    config.readout.clear();
  } else {
    find_named(readouts(), "readout", config.readout);
  }
  return config;
}

}  // namespace

Encoding stored_encoding(const TensorFile& file) {
  if (file.text("kind") != kKind) fail(file.path, "it holds a ", file.text("kind"), ", not a ", kKind);
  try {
    return encoding_from_json(Json::parse(file.text("encoding")));
  } catch (const Json::exception& error) {
    fail(file.path, "its configuration is damaged: ", error.what());
  } catch (const UsageError& error) {
    fail(file.path, "its configuration cannot be used: ", error.what());
  }
}

GraphModel::GraphModel(Backend& backend, const NetworkConfig& config, Encoding encoding, uint64_t seed)
    : encoding_(std::move(encoding)), network_(backend, fitted_to(config, encoding_), seed) {}

GraphModel GraphModel::load(Backend& backend, const TensorFile& file) {
  Encoding encoding = stored_encoding(file);
  try {
    GraphModel model(backend, network_from_json(Json::parse(file.text("network")), file), std::move(encoding),
                     0);
    restore_weights(file, model.network_.parameters().list());
    return model;
  } catch (const Json::exception& error) {
    fail(file.path, "its configuration is damaged: ", error.what());
  } catch (const UsageError& error) {
    fail(file.path, "its configuration cannot be used: ", error.what());
  }
}

std::map<std::string, std::string> GraphModel::describe() const {
  const NetworkConfig& config = network_.config();
  const Json network = {{"aggregator", config.aggregator},
                        {"dim", config.block.dim},
                        {"heads", config.block.heads},
                        {"epsilon", config.block.epsilon},
                        {"layers", config.layers},
                        {"readout", config.readout},
                        {"sum_scale", config.sum_scale},
                        {"global", config.block.global},
                        {"mean_log_degree", config.block.mean_log_degree}};
  const Json encoding = {{"directed", encoding_.directed},
                         {"self_loops", encoding_.self_loops},
                         {"node_inputs", columns_to_json(encoding_.node_inputs)},
                         {"edge_inputs", columns_to_json(encoding_.edge_inputs)},
                         {"edge_weights", encoding_.edge_weights},
                         {"level", kLevelNames[static_cast<size_t>(encoding_.level)]},
                         {"answer", kAnswerNames[static_cast<size_t>(encoding_.answer)]},
                         {"label", column_to_json(encoding_.label)},
                         {"data_settings", encoding_.data_settings}};
  return {{"kind", kKind},
          {"network", network.dump()},
          {"encoding", encoding.dump(-1, ' ', false, Json::error_handler_t::replace)}};
}

}  // namespace napgnn
