#include <nlohmann/json.hpp>

#include "train/task.hpp"

namespace napgnn {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json as_json(const Value& value) {
  return value;
}

Json as_json(const ResultTable& table) {
  Json rows = Json::array();
  for (const ResultRow& row : table) {
    rows.push_back(Json::object());
    for (const auto& cell : row)
      std::visit([&](const auto& value) { rows.back()[cell.first] = value; }, cell.second);
  }
  return rows;
}

}  // namespace

Results results_of(const Scores& scores, const Results& details) {
  Results results = {{"metric", scores.metric}};
  for (const Part part : kParts) {
    if (scores.of[part]) results.emplace_back(kPartNames[part], *scores.of[part]);
  }
  results.insert(results.end(), details.begin(), details.end());
  return results;
}

std::string json_text(const Results& results) {
  Json object = Json::object();
  for (const auto& result : results)
    std::visit([&](const auto& value) { object[result.first] = as_json(value); }, result.second);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace napgnn
