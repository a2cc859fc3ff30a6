#include "models/graph/structure_inputs.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn {
namespace {

constexpr int32_t kDegreeCategories = 32;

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

}  // namespace napgnn
