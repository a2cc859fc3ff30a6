#include "models/reasoner/reasoner_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "model_file/weights.hpp"
#include "reasoning/discrete/network.hpp"
#include "reasoning/hinted/reasoner.hpp"
#include "reasoning/witness/network.hpp"

namespace napgnn {
namespace {

using Json = nlohmann::json;

Json probe_to_json(const Probe& probe) {
  return {
      {"name", probe.name},          {"stage", name_of(probe.stage)}, {"location", name_of(probe.location)},
      {"type", name_of(probe.type)}, {"classes", probe.classes},      {"per_frame", probe.per_frame}};
}

Probe probe_from_json(const Json& json) {
  const auto text = [&](const char* key) { return json.at(key).get<std::string>(); };
  return {{enum_named<Location>(kLocationNames, text("location")),
           enum_named<ProbeType>(kProbeTypeNames, text("type")), json.at("classes")},
          text("name"),
          enum_named<Stage>(kStageNames, text("stage")),
          "",
          json.at("per_frame")};
}

Json reading_to_json(const reasoning::Reading& reading) {
  Json scalings = Json::array();
  for (const reasoning::Scaling& one : reading.scalings)
    scalings.push_back({{"rule", reasoning::Scaling::kRuleNames[static_cast<int>(one.rule)]},
                        {"shift", one.shift},
                        {"unit", one.unit}});
  return {
      {"scalings", scalings}, {"loops_per_node", reading.loops_per_node}, {"distances", reading.distances}};
}

reasoning::Reading reading_from_json(const Json& json, size_t probes) {
  using reasoning::Scaling;
  reasoning::Reading reading = {.loops_per_node = json.at("loops_per_node"),
                                .distances = json.at("distances")};
  for (const Json& one : json.at("scalings"))
    reading.scalings.push_back(
        {enum_named<Scaling::Rule>(Scaling::kRuleNames, one.at("rule").get<std::string>()), one.at("shift"),
         one.at("unit")});
  if (reading.scalings.size() != probes) fail_usage("its scalings do not match its probes");
  return reading;
}

/// The model is built before its weights are matched, so a wild size must not get that far.
void check_size(const TensorFile& file, int64_t size, int64_t times) {
  const auto fits = [&](const auto& named) { return std::ssize(named.second.values) / times >= size; };
  if (times < 1 || std::none_of(file.tensors.begin(), file.tensors.end(), fits))
    fail_usage("its sizes do not fit its tensors");
}

std::unique_ptr<reasoning::Model> build(Backend& backend, const TensorFile& file) {
  const Json json = Json::parse(file.text("network"));
  reasoning::Config config = {.processor = json.at("processor"),
                              .aggregator = json.at("aggregator"),
                              .hints = json.at("hints"),
                              .hint_feedback = json.at("hint_feedback"),
                              .dim = json.at("dim"),
                              .heads = json.at("heads"),
                              .triplet_features = json.at("triplet_features"),
                              .epsilon = json.at("epsilon"),
                              .sparse = json.at("sparse")};
  check_size(file, config.dim, config.kind().is_discrete() ? 1 : config.dim);
  const bool is_witness = config.kind().family == reasoning::ProcessorKind::Family::kWitness;
  if (is_witness) config.loops = json.at("loops");
  if (config.kind().triplets) check_size(file, config.triplet_features, config.dim);
  std::vector<reasoning::Signature> algorithms;
  std::vector<reasoning::Reading> readings;
  for (const Json& entry : Json::parse(file.text("algorithms"))) {
    reasoning::Signature algorithm = {entry.at("name")};
    for (const Json& probe : entry.at("probes"))
      check_size(file, algorithm.probes.emplace_back(probe_from_json(probe)).classes, 1);
    check_probes(file.path, algorithm.probes);
    if (is_witness) readings.push_back(reading_from_json(entry.at("reading"), algorithm.probes.size()));
    algorithms.push_back(std::move(algorithm));
  }
  if (config.kind().is_discrete())
    return std::make_unique<reasoning::DiscreteReasoner>(backend, config, algorithms, 0);
  if (is_witness)
    return std::make_unique<reasoning::WitnessReasoner>(backend, config, std::move(algorithms),
                                                        std::move(readings), 0);
  return std::make_unique<reasoning::HintedReasoner>(backend, config, std::move(algorithms),
                                                     reasoning::Start());
}

}  // namespace

std::map<std::string, std::string> describe_reasoner(const reasoning::Model& model) {
  const reasoning::Config& config = model.config();
  Json network = {{"processor", config.processor},
                  {"aggregator", config.aggregator},
                  {"hints", config.hints},
                  {"hint_feedback", config.hint_feedback},
                  {"dim", config.dim},
                  {"heads", config.heads},
                  {"triplet_features", config.triplet_features},
                  {"epsilon", config.epsilon},
                  {"sparse", config.sparse}};
  const auto* const witness = dynamic_cast<const reasoning::WitnessReasoner*>(&model);
  if (witness != nullptr) network["loops"] = config.loops;
  Json algorithms = Json::array();
  for (const reasoning::Signature& algorithm : model.algorithms()) {
    Json probes = Json::array();
    for (const Probe& probe : algorithm.probes) probes.push_back(probe_to_json(probe));
    algorithms.push_back({{"name", algorithm.name}, {"probes", probes}});
    if (witness != nullptr)
      algorithms.back()["reading"] = reading_to_json(witness->readings()[algorithms.size() - 1]);
  }
  return {{"kind", kReasonerKind},
          {"network", network.dump()},
          {"algorithms", algorithms.dump(-1, ' ', false, Json::error_handler_t::replace)}};
}

std::unique_ptr<reasoning::Model> load_reasoner(Backend& backend, const TensorFile& file) {
  if (file.text("kind") != kReasonerKind)
    fail(file.path, "it holds a ", file.text("kind"), ", not a ", kReasonerKind);
  try {
    std::unique_ptr<reasoning::Model> model = build(backend, file);
    restore_weights(file, model->parameters().list());
    return model;
  } catch (const Json::exception& error) {
    fail(file.path, "its configuration is damaged: ", error.what());
  } catch (const UsageError& error) {
    fail(file.path, "its configuration cannot be used: ", error.what());
  }
}

}  // namespace napgnn
