#include "reasoning/discrete/input.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"

namespace napgnn::reasoning::discrete {
namespace {

Arcs reversed(const Arcs& arcs) {
  Arcs result = {std::vector<int64_t>(arcs.offsets.size()), std::vector<Arc>(arcs.all.size())};
  for (const Arc& arc : arcs.all) ++result.offsets[arc.node + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  std::vector<int64_t> next = result.offsets;
  for (int32_t node = 0; node + 1 < std::ssize(arcs.offsets); ++node) {
    for (const Arc& arc : arcs[node]) result.all[next[arc.node]++] = {node, arc.weight};
  }
  return result;
}

}  // namespace

Input input_of(const Declaration& algorithm, const std::vector<Probe>& probes, const Sample& sample,
               const std::vector<bool>& missing) {
  if (!sample.sparse()) fail(algorithm.name, "a discrete model needs samples with a list of edges");
  for (const Probe& needed : algorithm.signature().probes) {
    const int64_t index = find_probe(probes, needed.name);
    if (index < 0 || !same_probes({probes[index]}, {needed})) {
      fail(algorithm.name, "a discrete model needs the ", name_of(needed.stage), " '", needed.name, "', a ",
           name_of(needed.location), " ", name_of(needed.type));
    }
  }
  const auto values = [&](const char* name) -> const std::vector<float>& {
    return sample.values[find_probe(probes, name)];
  };
  const float* const weights = algorithm.offer.weight ? values("A").data() : nullptr;
  const float* const edges = find_probe(probes, "adj") >= 0 ? values("adj").data() : nullptr;
  Arcs rows;
  rows.all.reserve(sample.num_edges() - sample.num_nodes);
  for (int32_t node = 0; node < sample.num_nodes; ++node) {
    for (int64_t cell = sample.offsets[node]; cell < sample.offsets[node + 1]; ++cell) {
      const bool absent = missing.empty() ? edges != nullptr && edges[cell] == 0 : missing[cell];
      if (sample.neighbors[cell] == node || (absent && !algorithm.hears_successors)) continue;
      rows.all.push_back({sample.neighbors[cell], absent ? NAN : weights != nullptr ? weights[cell] : 1});
    }
    rows.offsets.push_back(std::ssize(rows.all));
  }
  Input input = {reversed(rows), std::move(rows)};
  if (algorithm.hears_successors) std::swap(input.incoming, input.outgoing);
  if (algorithm.roots == Declaration::Roots::kSource) input.source = static_cast<int32_t>(values("s")[0]);
  if (algorithm.draws_lots) input.lots = values("randomness");
  return input;
}

void load_lots(const Input& input, int64_t step, Frame& nodes) {
  const int64_t n = input.num_nodes();
  const float* const lots = input.lots.data() + std::min(step * n, std::ssize(input.lots) - n);
  std::vector<std::pair<float, int32_t>> order(n);
  for (int32_t node = 0; node < n; ++node) order[node] = {lots[node], -node};
  std::sort(order.begin(), order.end());
  for (int64_t rank = 0; rank < n; ++rank) nodes[-order[rank].second].value = static_cast<double>(rank);
}

}  // namespace napgnn::reasoning::discrete
