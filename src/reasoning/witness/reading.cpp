#include "reasoning/witness/reading.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn::reasoning {
namespace {

Scaling::Rule rule_for(const std::string& algorithm, const Probe& probe) {
  using enum Scaling::Rule;
  struct Row {
    std::string_view algorithm, probe;
    Scaling::Rule rule;
  };
  static constexpr Row kRows[] = {
      {"task_scheduling", "d", kOverNodes}, {"optimal_bst", "p", kTimesNodes},
      {"optimal_bst", "q", kTimesNodes},    {"bellman_ford", "A", kOverLightest},
      {"dijkstra", "A", kOverLightest},     {"dag_shortest_paths", "A", kOverLightest},
      {"mst_prim", "A", kOverLightest},     {"mst_kruskal", "A", kOverLightest}};
  for (const Row& row : kRows) {
    if (row.algorithm == algorithm && row.probe == probe.name && probe.stage == Stage::kInput)
      return row.rule;
  }
  return kNone;
}

/// Whether it is the benchmark's `pos`, which rises within [0, 1), and starts again in a second string.
bool numbers_nodes(const Probe& probe, size_t index, std::span<const Sample> samples) {
  return probe.name == "pos" && kNodeScalar == probe && probe.stage == Stage::kInput &&
         std::ranges::all_of(samples, [&](const Sample& sample) {
           const std::vector<float>& pos = sample.values[index];
           return std::is_sorted(std::is_sorted_until(pos.begin(), pos.end()), pos.end()) &&
                  std::ranges::min(pos) >= 0 && std::ranges::max(pos) <= 1;
         });
}

void fit_scaling(const Probe& probe, size_t index, std::span<const Sample> samples, Scaling& scaling) {
  // On a pair, an input of 0 means that there is no edge, and must stay 0.
  const bool is_weight = probe.location == Location::kEdge && probe.stage == Stage::kInput;
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    double count = 0;
    for (const Sample& sample : samples) {
      for (const float value : sample.values[index]) {
        if (is_weight && value == 0) continue;
        sum += term(value * scaling.factor(sample.num_nodes));
        ++count;
      }
    }
    return count > 0 ? sum / count : 0;
  };
  if (!is_weight) scaling.shift = mean_of([](double x) { return x; });
  const double deviation =
      std::sqrt(mean_of([&](double x) { return (x - scaling.shift) * (x - scaling.shift); }));
  if (deviation > 1e-7 * std::abs(scaling.shift)) scaling.unit = deviation;
}

}  // namespace

double Scaling::factor(int64_t nodes) const {
  const auto n = static_cast<double>(nodes);
  return rule == Rule::kOverNodes ? 1 / n : rule == Rule::kTimesNodes ? n : 1;
}

Reading choose_reading(const Signature& algorithm, std::span<const Sample> samples) {
  static constexpr std::string_view kWithDistances[] = {"find_maximum_subarray_kadane",
                                                        "graham_scan",
                                                        "jarvis_march",
                                                        "kmp_matcher",
                                                        "lcs_length",
                                                        "matrix_chain_order",
                                                        "naive_string_matcher",
                                                        "optimal_bst",
                                                        "segments_intersect",
                                                        "task_scheduling"};
  Reading reading = {.loops_per_node = algorithm.name == "dfs" ? 1. : 0.,
                     .distances = std::ranges::count(kWithDistances, algorithm.name) > 0};
  for (size_t i = 0; i < algorithm.probes.size(); ++i) {
    const Probe& probe = algorithm.probes[i];
    Scaling& scaling = reading.scalings.emplace_back();
    if (probe.type != ProbeType::kScalar) continue;
    scaling.rule =
        numbers_nodes(probe, i, samples) ? Scaling::Rule::kOrderOnly : rule_for(algorithm.name, probe);
    if (scaling.rule != Scaling::Rule::kOverLightest) fit_scaling(probe, i, samples, scaling);
  }
  return reading;
}

}  // namespace napgnn::reasoning
