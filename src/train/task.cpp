#include "train/task.hpp"

#include <nlohmann/json.hpp>

namespace napgnn {

Json results_of(const Scores& scores, const Json& details) {
  Json results = {{"metric", scores.metric}};
  for (const Part part : kParts) {
    if (const std::optional<double> score = scores.of[part]) results[kPartNames[part]] = *score;
  }
  results.update(details);
  if (results.contains("test")) results.emplace("metrics", Json{{scores.metric, results["test"]}});
  return results;
}

}  // namespace napgnn
