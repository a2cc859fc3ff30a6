#include "datasets/generators/files/description.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/version.hpp"

namespace napgnn {
namespace {

using Json = nlohmann::ordered_json;

constexpr int64_t kVersion = 1;

template <class Enum>
Enum parse_name(const std::string& where, const Json& probe, const char* key,
                std::span<const std::string_view> names) {
  const auto name = probe.at(key).get<std::string>();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) fail(where, "a probe has the unknown ", key, " '", name, "'");
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string to_text(const Description& description) {
  Json object = {{"version", kVersion},
                 {"name", description.name},
                 {"seed", description.seed},
                 {"count", description.count},
                 {"nodes", description.nodes}};
  if (description.probes.empty()) {
    object["vocabulary"] = description.vocabulary;
    object["training_length"] = description.training_length;
  }
  for (const Probe& probe : description.probes) {
    object["probes"].push_back({{"name", probe.name},
                                {"stage", name_of(probe.stage)},
                                {"location", name_of(probe.location)},
                                {"type", name_of(probe.type)},
                                {"classes", probe.classes},
                                {"per_frame", probe.per_frame},
                                {"meaning", probe.meaning}});
  }
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Description parse_description(const std::string& where, const std::string& text) {
  try {
    const Json object = Json::parse(text);
    check_format_version(where, "its description", object.at("version").get<int64_t>(), kVersion);
    Description description = {object.at("name"), object.at("seed"), object.at("count"), object.at("nodes")};
    if (description.count < 1 || description.nodes < 0 || description.nodes > kMostSampleNodes) {
      fail(where, "it describes ", description.count, " samples of ", description.nodes, " nodes");
    }
    if (!object.contains("probes")) {
      description.vocabulary = object.at("vocabulary");
      description.training_length = object.at("training_length");
      return description;
    }
    for (const Json& probe : object.at("probes")) {
      const ProbeKind kind = {parse_name<Location>(where, probe, "location", kLocationNames),
                              parse_name<ProbeType>(where, probe, "type", kProbeTypeNames),
                              probe.at("classes")};
      description.probes.push_back({kind, probe.at("name"),
                                    parse_name<Stage>(where, probe, "stage", kStageNames),
                                    probe.at("meaning"), probe.at("per_frame")});
    }
    check_probes(where, description.probes);
    return description;
  } catch (const Json::exception& error) {
    fail(where, "its description is damaged: ", error.what());
  }
}

void SampleSizes::add(int64_t num_nodes, int64_t num_edges, int64_t length) {
  node_offsets.push_back(node_offsets.back() + num_nodes);
  edge_offsets.push_back(edge_offsets.back() + num_edges);
  lengths.push_back(static_cast<int32_t>(length));
  longest = std::max(longest, length);
}

int64_t SampleSizes::floats(const Probe& probe, int64_t sample) const {
  const int64_t nodes = node_offsets[sample + 1] - node_offsets[sample];
  const int64_t frames = !probe.per_frame ? 1 : sparse ? lengths[sample] : longest;
  const int64_t cells = cells_of(probe, nodes, edge_offsets[sample + 1] - edge_offsets[sample]);
  return count_values(array_name(probe), {frames, cells, expanded_width(probe, nodes)}, sizeof(float));
}

Shape SampleSizes::shape(const Probe& probe) const {
  Shape shape;
  const bool has_classes = probe.type == ProbeType::kCategorical;
  if (sparse) {
    int64_t total = 0;
    for (int64_t sample = 0; sample < std::ssize(lengths); ++sample) {
      total += floats(probe, sample);
      count_values(array_name(probe), {total}, sizeof(float));  // Stops the sum before it can overflow.
    }
    shape.push_back(has_classes ? total / probe.classes : total);
  } else {
    shape.push_back(std::ssize(lengths));
    if (probe.per_frame) shape.push_back(longest);
    if (probe.location != Location::kGraph) shape.push_back(node_offsets[1]);
    if (probe.location == Location::kEdge || probe.type == ProbeType::kPermutationPointer)
      shape.push_back(node_offsets[1]);
  }
  if (has_classes) shape.push_back(probe.classes);
  return shape;
}

}  // namespace napgnn
