#include "models/graph/structure_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/matching.hpp"

namespace napgnn {
namespace {

constexpr int32_t kDegreeCategories = 32;

Column ids_of(const Dataset& data, const std::vector<std::string>& owners) {
  const Column* const types = find_types(data.node_columns);
  const std::vector<bool> owned = owned_rows(owners, types, data.num_nodes());
  Column ids = Column::of_codes(kLearnedRowsName, Role::kFeature, {}, {});
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    ids.codes.push_back(owned[node] ? static_cast<int32_t>(ids.categories.size()) : kMissingCode);
    if (owned[node]) ids.categories.push_back(typed_id(type_at(types, node), own_id(data, node)));
  }
  return ids;
}

}  // namespace

std::vector<ColumnEncoding> degree_encodings() {
  std::vector<std::string> names(kDegreeCategories);
  for (size_t degree = 0; degree < names.size(); ++degree) names[degree] = std::to_string(degree);
  return {{.name = "log degree", .shift = {0}, .scale = {1}, .fallback = {0}}, {"degree", true, names}};
}

std::vector<Column> degree_columns(const Dataset& data) {
  std::vector<float> logs(data.num_nodes());
  std::vector<int32_t> degrees(data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) degrees[data.dst[e]] += data.src[e] == data.dst[e] ? 0 : 1;
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    logs[node] = static_cast<float>(std::log1p(degrees[node]));
    degrees[node] = std::min(degrees[node], kDegreeCategories - 1);
  }
  const std::vector<ColumnEncoding> encodings = degree_encodings();
  return {Column::of_numbers(encodings[0].name, Role::kFeature, 1, std::move(logs)),
          Column::of_codes(encodings[1].name, Role::kFeature, encodings[1].categories, std::move(degrees))};
}

std::vector<Column> edge_summaries(const Dataset& data) {
  const std::vector<float>& directions = find_directions(data)->numbers;
  std::vector<float> counts(2 * data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (directions[e] != 0) ++counts[2 * int64_t{data.dst[e]} + (directions[e] > 0 ? 0 : 1)];
  }
  for (float& count : counts) count = std::log1p(count);
  return {Column::of_numbers("edges in and out", Role::kFeature, 2, std::move(counts))};
}

float mean_log_degree(const Dataset& data, const std::vector<int64_t>& graphs) {
  std::vector<int64_t> degrees(data.num_nodes());
  for (const int32_t node : data.dst) ++degrees[node];
  double sum = 0;
  double count = 0;
  for (const int64_t graph : graphs) {
    for (int64_t node = data.node_offsets[graph]; node < data.node_offsets[graph + 1]; ++node, ++count)
      sum += std::log1p(degrees[node]);
  }
  return sum > 0 ? static_cast<float>(sum / count) : 1;
}

Column walk_returns(const Dataset& data, int64_t steps) {
  constexpr double kMostWork = 5e10;
  constexpr double kWorkToJudgeBy = 1e9;
  const int64_t n = data.num_nodes();
  std::vector<int64_t> offsets(n + 1);
  std::vector<int32_t> neighbors;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (data.src[e] == data.dst[e]) continue;
    ++offsets[data.dst[e] + 1];
    neighbors.push_back(data.src[e]);  // Prepared edges are sorted by receiver.
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<float> returns(n * steps);
  std::vector<double> chances(n);
  std::vector<std::pair<int32_t, double>> walkers;
  std::vector<int32_t> reached;
  double work = 0;
  for (int32_t start = 0; start < n; ++start) {
    walkers = {{start, 1}};
    for (int64_t step = 0; step < steps; ++step) {
      for (const auto& [node, chance] : walkers) {
        const auto degree = static_cast<double>(offsets[node + 1] - offsets[node]);
        work += degree;
        for (int64_t e = offsets[node]; e < offsets[node + 1]; ++e) {
          if (chances[neighbors[e]] == 0) reached.push_back(neighbors[e]);
          chances[neighbors[e]] += chance / degree;
        }
      }
      returns[start * steps + step] = static_cast<float>(chances[start]);
      walkers.clear();
      for (const int32_t node : reached) walkers.emplace_back(node, std::exchange(chances[node], 0));
      reached.clear();
    }
    if (work > kWorkToJudgeBy && work * static_cast<double>(n) > kMostWork * (start + 1))
      fail(data.source, "walks of ", steps, " steps reach too much of so large a graph; reduce --walk-steps");
  }
  return Column::of_numbers(kWalksName, Role::kFeature, steps, std::move(returns));
}

ColumnEncoding fit_learned_rows(const Dataset& data, const Encoding& encoding, bool all) {
  if (data.num_graphs() > 1) fail_usage("--learned-rows needs a single graph");
  ColumnEncoding rows = {.name = kLearnedRowsName, .categorical = true};
  const Column* const types = find_types(data.node_columns);
  if (!all && types != nullptr) rows.owners = types->categories;
  for (const ColumnEncoding& input : encoding.node_inputs) {
    if (all || input.name == encoding.node_type) continue;
    for (const std::string& type : input.owners) std::erase(rows.owners, type);
    if (input.owners.empty() || rows.owners.empty()) return rows;
  }
  rows.categories = ids_of(data, rows.owners).categories;
  return rows;
}

Column learned_rows(const Dataset& data, const ColumnEncoding& encoding) {
  Column ids = ids_of(data, encoding.owners);
  const std::vector<int32_t> matches = match_categories(ids, encoding);
  if (!matches.empty() && std::ranges::count(matches, kMissingCode) == std::ssize(matches)) {
    fail(data.source, "the model knows its nodes by their ids, such as ", excerpt(encoding.categories.at(0)),
         ", and none of these nodes is among them; a model for other graphs needs --learned-rows none");
  }
  return ids;
}

}  // namespace napgnn
