#include "models/graph/graph_model.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "datasets/graph/target.hpp"
#include "model_file/weights.hpp"
#include "models/graph/structure_inputs.hpp"

namespace napgnn {
namespace {

using Json = nlohmann::json;

// In the order of the enumerators.
constexpr std::array<std::string_view, 3> kAnswerNames = {"class", "labels", "numbers"};

constexpr std::array<std::string_view, 3> kFlowNames = {"undirected", "both_ways", "one_way"};

Json values_to_json(const ColumnEncoding& column) {
  if (column.categorical)
    return {{"name", column.name}, {"categories", column.categories}, {"any_spelling", column.any_spelling}};
  Json warps = Json::array();
  for (const Warp& warp : column.warps)
    warps.push_back(
        {{"index", warp.index}, {"center", warp.center}, {"spread", warp.spread}, {"asinh", warp.asinh}});
  return {{"name", column.name},
          {"shift", column.shift},
          {"scale", column.scale},
          {"fallback", column.fallback},
          {"warps", warps},
          {"least", column.least},
          {"most", column.most},
          {"flagged", column.flagged},
          {"notation", column.notation},
          {"unit", column.unit}};
}

Json column_to_json(const ColumnEncoding& column) {
  Json json = values_to_json(column);
  if (!column.owners.empty()) json["owners"] = column.owners;
  return json;
}

/// What version 1 lacks is empty.
ColumnEncoding column_from_json(const Json& json) {
  ColumnEncoding column = {json.at("name"), json.contains("categories")};
  column.owners = json.value("owners", column.owners);
  if (column.categorical) {
    json.at("categories").get_to(column.categories);
    column.any_spelling = json.value("any_spelling", false);
    return column;
  }
  json.at("shift").get_to(column.shift);
  json.at("scale").get_to(column.scale);
  json.at("fallback").get_to(column.fallback);
  if (json.contains("warps")) {
    json.at("least").get_to(column.least);
    json.at("most").get_to(column.most);
    json.at("flagged").get_to(column.flagged);
    json.at("notation").get_to(column.notation);
    json.at("unit").get_to(column.unit);
    for (const Json& warp : json.at("warps"))
      column.warps.push_back({warp.at("index"), warp.at("center"), warp.at("spread"), warp.at("asinh")});
  }
  const size_t width = column.shift.size();
  bool fits = column.scale.size() == width && column.fallback.size() == width &&
              column.least.size() == column.most.size() &&
              (column.least.empty() || column.least.size() == width);
  for (const int64_t index : column.flagged) fits = fits && static_cast<size_t>(index) < width;
  for (const Warp& warp : column.warps) fits = fits && static_cast<size_t>(warp.index) < width;
  if (!fits) fail_usage("the statistics of '", column.name, "' differ in length");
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

Json links_to_json(const LinkEncoding& links) {
  Json relations = Json::array();
  for (const auto& [name, source, target] : links.relations)
    relations.push_back({{"name", name}, {"source", source}, {"target", target}});
  return {{"relations", relations}, {"mirrors", links.mirrors}, {"directed", links.directed}};
}

LinkEncoding links_from_json(const Json& json) {
  LinkEncoding links = {{}, json.at("mirrors"), json.at("directed")};
  for (const Json& one : json.at("relations"))
    links.relations.push_back({one.at("name"), one.at("source"), one.at("target")});
  if (links.relations.empty()) fail_usage("it predicts no relation");
  return links;
}

Encoding encoding_from_json(const Json& json) {
  Encoding encoding = {
      .edges = {.self_loops = json.at("self_loops"), .plan_version = json.value("plan_version", 1)},
      .node_inputs = columns_from_json(json.at("node_inputs")),
      .edge_inputs = columns_from_json(json.at("edge_inputs")),
      .edge_weights = json.at("edge_weights"),
      .level = find_named(kTargets, "level", json.at("level").get<std::string>()).level,
      .answer = enum_named<Answer>(kAnswerNames, json.at("answer").get<std::string>()),
      .label = column_from_json(json.at("label")),
      .data_settings = json.value("data_settings", Options())};
  if (!json.contains("plan_version")) {
    encoding.edges.flow = json.at("directed") ? Flow::kOneWay : Flow::kUndirected;
    return encoding;
  }
  encoding.edges.flow = enum_named<Flow>(kFlowNames, json.at("flow").get<std::string>());
  encoding.summary_inputs = columns_from_json(json.at("summary_inputs"));
  json.at("direction_inputs").get_to(encoding.direction_inputs);
  json.at("weight_unit").get_to(encoding.weight_unit);
  json.at("threshold").get_to(encoding.threshold);
  encoding.reads_edges = json.value("reads_edges", true);
  encoding.node_type = json.value("node_type", "");
  encoding.edge_type = json.value("edge_type", "");
  encoding.edges.keeps_file_edges = target_of(encoding.level).has_two_ends();
  if (encoding.level == Level::kPair) encoding.links = links_from_json(json.at("links"));
  encoding.positive = json.at("positive") == 0 ? 0 : 1;
  const bool needs_directions = encoding.direction_inputs ||
                                std::ranges::any_of(encoding.summary_inputs, [](const ColumnEncoding& input) {
                                  return input.name != kWalksName && input.name != kLearnedRowsName;
                                });
  if (needs_directions && (encoding.edges.flow != Flow::kBothWays || encoding.edges.plan_version < 2))
    fail_usage("it reads directions that its edges do not have");
  if (encoding.threshold != 0.5 && encoding.answer == Answer::kClass && encoding.label.width() != 2)
    fail_usage("its threshold needs two classes");
  return encoding;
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
                          .sum_scale = json.at("sum_scale"),
                          .virtual_node = json.value("virtual_node", false),
                          .mlp_head = json.value("mlp_head", false)};
  if (json.contains("norm")) {
    config.block.plain = {
        enum_named<PlainParts::Norm>(PlainParts::kNormNames, json.at("norm").get<std::string>()),
        enum_named<PlainParts::Skip>(PlainParts::kSkipNames, json.at("skip").get<std::string>())};
  }
  if (json.contains("decoder"))
    config.links = {
        enum_named<LinkConfig::Decoder>(LinkConfig::kDecoderNames, json.at("decoder").get<std::string>())};
  // The network is built before its weights are matched, so a wild size must not get that far.
  const auto head = file.tensors.find(config.mlp_head ? "head.hidden1.weight" : "head.weight");
  if (config.block.dim < 1 || config.layers > std::ssize(file.tensors) || head == file.tensors.end() ||
      config.block.dim > std::ssize(head->second.values)) {
    fail_usage("its sizes do not fit its tensors");
  }
  return config;
}

NetworkConfig fitted_to(NetworkConfig config, const Encoding& encoding) {
  config.node_inputs = encoding.node_widths();
  config.block.edge_inputs = encoding.edge_widths();
  config.block.directed = encoding.edges.flow == Flow::kBothWays;
  config.outputs = encoding.label.width();
  config.labels_edges = encoding.level == Level::kEdge;
  if (encoding.level == Level::kPair) {
    config.outputs = config.block.dim;
    config.links = {config.links.value_or(LinkConfig()).decoder, encoding.links.directed,
                    std::ssize(encoding.links.relations)};
  }
  if (encoding.level != Level::kGraph) {
    config.readout.clear();
  } else {
    find_named(readouts(), "readout", config.readout);
  }
  return config;
}

}  // namespace

Encoding stored_encoding(const TensorFile& file) {
  if (file.text("kind") != kGraphModelKind)
    fail(file.path, "it holds a ", file.text("kind"), ", not a ", kGraphModelKind);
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
  Json network = {{"aggregator", config.aggregator},
                  {"dim", config.block.dim},
                  {"heads", config.block.heads},
                  {"epsilon", config.block.epsilon},
                  {"layers", config.layers},
                  {"readout", config.readout},
                  {"sum_scale", config.sum_scale},
                  {"global", config.block.global},
                  {"mean_log_degree", config.block.mean_log_degree},
                  {"virtual_node", config.virtual_node},
                  {"mlp_head", config.mlp_head}};
  if (const std::optional<PlainParts>& plain = config.block.plain) {
    network["norm"] = PlainParts::kNormNames[static_cast<size_t>(plain->norm)];
    network["skip"] = PlainParts::kSkipNames[static_cast<size_t>(plain->skip)];
  }
  if (config.links)
    network["decoder"] = LinkConfig::kDecoderNames[static_cast<size_t>(config.links->decoder)];
  Json encoding = {{"plan_version", encoding_.edges.plan_version},
                   {"flow", kFlowNames[static_cast<size_t>(encoding_.edges.flow)]},
                   {"summary_inputs", columns_to_json(encoding_.summary_inputs)},
                   {"direction_inputs", encoding_.direction_inputs},
                   {"weight_unit", encoding_.weight_unit},
                   {"reads_edges", encoding_.reads_edges},
                   {"positive", encoding_.positive},
                   {"threshold", encoding_.threshold},
                   {"self_loops", encoding_.edges.self_loops},
                   {"node_inputs", columns_to_json(encoding_.node_inputs)},
                   {"edge_inputs", columns_to_json(encoding_.edge_inputs)},
                   {"edge_weights", encoding_.edge_weights},
                   {"level", level_name(encoding_.level)},
                   {"answer", kAnswerNames[static_cast<size_t>(encoding_.answer)]},
                   {"label", column_to_json(encoding_.label)},
                   {"data_settings", encoding_.data_settings}};
  if (!encoding_.node_type.empty()) encoding["node_type"] = encoding_.node_type;
  if (!encoding_.edge_type.empty()) encoding["edge_type"] = encoding_.edge_type;
  if (encoding_.level == Level::kPair) encoding["links"] = links_to_json(encoding_.links);
  return {{"kind", kGraphModelKind},
          {"network", network.dump()},
          {"encoding", encoding.dump(-1, ' ', false, Json::error_handler_t::replace)}};
}

}  // namespace napgnn
