#include <algorithm>

#include "core/names.hpp"
#include "core/probe.hpp"

namespace napgnn {
namespace {

std::string place_of(const Samples& set, size_t index) {
  return concat(set.source.empty() ? set.algorithm : set.source, ", sample ", index);
}

void check_one(const Samples& set, size_t index, const Sample& sample, bool whole) {
  const std::string where = place_of(set, index);
  if (sample.values.size() != set.probes.size())
    fail(where, "it has values for ", sample.values.size(), " probes; expected ", set.probes.size());
  std::vector<Probe> present;
  Sample given = {sample.num_nodes, sample.length, sample.offsets, sample.neighbors};
  for (size_t i = 0; i < set.probes.size(); ++i) {
    const Probe& probe = set.probes[i];
    if (!sample.values[i].empty()) {
      present.push_back(probe);
      given.values.push_back(sample.values[i]);
    } else if (whole || probe.stage == Stage::kInput) {
      fail(where, "it lacks the ", name_of(probe.stage), " '", probe.name, "'");
    }
  }
  check_sample(where, present, given);
}

}  // namespace

std::vector<float> default_positions(int64_t num_nodes) {
  std::vector<float> pos(num_nodes);
  for (int64_t i = 0; i < num_nodes; ++i)
    pos[i] = static_cast<float>(static_cast<double>(i) / static_cast<double>(num_nodes));
  return pos;
}

Samples Samples::of(std::string algorithm, std::vector<Probe> probes) {
  if (find_probe(probes, "pos") < 0)
    probes.insert(probes.begin(),
                  {kNodeScalar, "pos", Stage::kInput, "the node's index over the number of nodes"});
  for (Probe& probe : probes) probe.per_frame = probe.per_frame || probe.stage == Stage::kHint;
  check_probes(algorithm, probes);
  std::string source = algorithm;
  return {std::move(source), std::move(algorithm), std::move(probes)};
}

void Samples::add(int64_t num_nodes, std::map<std::string, std::vector<float>> values) {
  if (num_nodes < 1 || num_nodes >= kMostSampleNodes)
    fail(place_of(*this, samples.size()), "it has ", num_nodes, " nodes; expected 1 to ",
         kMostSampleNodes - 1);
  for (const auto& entry : values) find_named(probes, "probe", entry.first);
  values.emplace("pos", default_positions(num_nodes));
  Sample sample = {.num_nodes = num_nodes, .length = 1};
  for (const Probe& probe : probes) {
    const std::vector<float>& cells = sample.values.emplace_back(std::move(values[probe.name]));
    if (probe.per_frame) sample.length = std::max(sample.length, std::ssize(cells) / sample.cells(probe));
  }
  check_one(*this, samples.size(), sample, false);
  samples.push_back(std::move(sample));
}

const std::vector<float>& Samples::values(size_t sample, std::string_view probe) const {
  if (sample >= samples.size()) fail_usage("there is no sample ", sample, " among ", samples.size());
  return samples[sample].values.at(&find_named(probes, "probe", probe) - probes.data());
}

int64_t Samples::longest() const {
  int64_t length = 0;
  for (const Sample& sample : samples) length = std::max(length, sample.length);
  return length;
}

void check_samples(const Samples& set, bool whole) {
  check_probes(set.algorithm, set.probes);
  for (size_t i = 0; i < set.samples.size(); ++i) {
    check_one(set, i, set.samples[i], whole);
    if (set.samples[i].sparse() != set.samples.front().sparse())
      fail(place_of(set, i), "dense and sparse samples cannot be mixed");
  }
}

}  // namespace napgnn
