#include "tasks/reasoner/task.hpp"

#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "models/reasoner/reasoner_file.hpp"

namespace napgnn {

const ReasonerFamily& family_of(const ReasonerOptions& options) {
  using enum reasoning::ProcessorKind::Family;
  const auto family = options.processor_kind().family;
  return family == kWitness ? witness_family() : family == kDiscrete ? discrete_family() : hinted_family();
}

Config ReasoningTask::config() const {
  static const OptionTable table = ReasonerOptions::fields().table();
  Config config = {to_options(options_), &table, options_.processor_kind().is_hinted() ? 1 : 2};
  for (const std::string& name : family_of(options_).unused) config.values.erase(name);
  return config;
}

std::optional<double> ReasoningTask::score(Part part) {
  const std::vector<AlgorithmScore> scores = score_algorithms(model(), data_, part);
  if (part == kTest) tests_ = scores;
  return mean_score(scores);
}

uint64_t ReasoningTask::fingerprint() const {
  uint64_t digest = 0;
  for (const auto& one : data_) digest = random_word(digest, one->fingerprint());
  return digest;
}

std::map<std::string, std::string> ReasoningTask::describe_model() const {
  std::map<std::string, std::string> metadata = describe_reasoner(model());
  if (on_file_) metadata[kTrainedOnKey] = std::to_string(data_.front()->fingerprint());
  return metadata;
}

Json ReasoningTask::details() {
  Json table = Json::array();
  for (const AlgorithmScore& score : tests_) table.push_back(score.row());
  return {{"mode", options_.mode}, {"tests", table}};
}

std::vector<reasoning::Signature> ReasoningTask::signatures() const {
  std::vector<reasoning::Signature> all;
  all.reserve(data_.size());
  for (const auto& one : data_) all.push_back(one->signature());
  return all;
}

}  // namespace napgnn
