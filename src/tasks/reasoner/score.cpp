#include "tasks/reasoner/score.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/generators/salsa/salsa.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "reasoning/sample_batch.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

/// A chunk closes once it has this many cells of its widest probe, unless one sample alone has more.
constexpr int64_t kChunkCells = 32768;

bool is_discrete_output(const Probe& probe) {
  return probe.stage == Stage::kOutput && probe.type != ProbeType::kScalar;
}

std::string own_metric(const AlgorithmData& data) {
  const std::vector<Probe>& probes = data.signature().probes;
  const bool discrete = std::any_of(probes.begin(), probes.end(), is_discrete_output);
  if (data.scored_by_graph()) return discrete ? "node_accuracy" : "graph_accuracy";
  return discrete ? "micro_f1" : "mse";
}

/// An error and an accuracy have no mean, so outputs that are numbers count only where there are no others.
std::vector<clrs::NamedScore> pooled_metrics(const AlgorithmData& data, const clrs::Score& score) {
  const std::vector<Probe>& probes = data.signature().probes;
  const std::string name = own_metric(data);
  double sum = 0;
  double count = 0;
  for (const clrs::NamedScore& output : score.outputs()) {
    if (name != "mse" && !is_discrete_output(probes[find_probe(probes, output.name)])) continue;
    sum += output.value;
    ++count;
  }
  return {{name, sum / count}};
}

AlgorithmScore score_algorithm(const reasoning::Model& model, const AlgorithmData& data, Part part,
                               int size) {
  const std::vector<Probe>& probes = data.signature().probes;
  AlgorithmScore result = {data.signature().name};
  clrs::Score pooled(probes);
  std::optional<salsa::Score> by_graph;
  if (data.scored_by_graph()) by_graph.emplace(probes);

  std::vector<Sample> chunk;
  int64_t cells = 0;
  const auto flush = [&] {
    if (chunk.empty()) return;
    const std::vector<reasoning::Answer> answers = model.predict(data.signature(), chunk);
    for (size_t i = 0; i < chunk.size(); ++i)
      by_graph ? by_graph->add(chunk[i], answers[i]) : pooled.add(chunk[i], answers[i]);
    chunk.clear();
    cells = 0;
  };
  data.for_each(part, size, [&](Sample sample) {
    if (!sample.sparse() && !chunk.empty() && chunk.back().num_nodes != sample.num_nodes) flush();
    int64_t widest = sample.num_edges();
    for (size_t i = 0; i < probes.size(); ++i) {
      widest = std::max(widest, reasoning::SampleBatch::elements(probes[i], sample));
      std::vector<float>& values = sample.values[i];
      if (probes[i].stage == Stage::kHint)
        values = std::vector(values.begin(), values.begin() + sample.cells(probes[i]));
    }
    result.nodes = std::max(result.nodes, sample.num_nodes);
    ++result.samples;
    chunk.push_back(std::move(sample));
    if ((cells += widest) >= kChunkCells) flush();
  });
  flush();
  if (result.samples == 0) return result;
  result.metrics = by_graph ? by_graph->metrics() : pooled_metrics(data, pooled);
  result.value = find_named(result.metrics, "metric", own_metric(data)).value;
  return result;
}

}  // namespace

Json AlgorithmScore::row() const {
  Json cells = {{"algorithm", algorithm}, {"nodes", nodes}, {"samples", samples}};
  for (const clrs::NamedScore& metric : metrics) cells[metric.name] = metric.value;
  return cells;
}

std::string metric_of(const AlgorithmList& data) {
  const std::string first = own_metric(*data.front());
  const bool alike =
      std::all_of(data.begin(), data.end(), [&](const auto& one) { return own_metric(*one) == first; });
  return alike ? first : "mean_score";
}

std::vector<AlgorithmScore> score_algorithms(const reasoning::Model& model, const AlgorithmList& data,
                                             Part part, int size) {
  std::vector<AlgorithmScore> scores;
  try {
    for (const auto& algorithm : data) {
      AlgorithmScore score = score_algorithm(model, *algorithm, part, size);
      if (score.samples > 0) scores.push_back(std::move(score));
    }
  } catch (const reasoning::NotFinite& error) {
    throw Diverged(error.what());
  }
  return scores;
}

std::optional<double> mean_score(const std::vector<AlgorithmScore>& scores) {
  if (scores.empty()) return std::nullopt;
  double sum = 0;
  for (const AlgorithmScore& score : scores) sum += score.value;
  return sum / static_cast<double>(scores.size());
}

Json evaluate_reasoner(ModelRequest request) {
  std::vector<int> sizes;
  if (const auto list = request.options.extract("nodes")) {
    for (const std::string& text : split_at(list.mapped(), ',')) {
      if (sizes.emplace_back(parse_option<int>("--nodes", text)) < 1)
        fail_usage("--nodes is ", text, "; expected at least 1");
    }
  }
  const std::string& dataset = request.data.name;
  const std::unique_ptr<reasoning::Model> loaded = load_reasoner(request.backend, request.model);
  const reasoning::Model& model = *loaded;
  Options stored = stored_options(request.model);
  if (stored["test_samples"] == "0") stored.erase("test_samples");  // Training put the test off until now.
  stored["hints"] = model.config().hints;
  const ReasonerOptions options = with_options(ReasonerOptions(), overlay(stored, request.options));
  const ReasoningSource source(request.data);
  if (source.sparse() && !model.config().sparse)
    fail(dataset, "it is sparse, and the model was trained in dense mode");
  if (source.is_file() && !sizes.empty())
    fail_usage("--nodes does not apply to a file, whose samples have their size");
  if (request.options.contains("family") && (source.is_file() || !source.sparse()))
    fail_usage("--family applies only to salsa: data");
  if (options.test_samples == 0 && !sizes.empty()) fail_usage("--nodes needs more than 0 --test-samples");
  const AlgorithmList data =
      source.for_scoring(options, model.algorithms(), value_of(request.model.metadata, kTrainedOnKey));

  Scores scores = {metric_of(data)};
  for (const Part part : {kTrain, kVal}) {
    if (sizes.empty()) scores.of[part] = mean_score(score_algorithms(model, data, part));
  }
  Json table = Json::array();
  for (const int size : sizes.empty() ? std::vector{0} : sizes) {
    const std::vector<AlgorithmScore> at_size = score_algorithms(model, data, kTest, size);
    for (const AlgorithmScore& score : at_size) table.push_back(score.row());
    scores.of[kTest] = mean_score(at_size);
  }
  return results_of(scores, {{"mode", options.mode}, {"tests", table}});
}

}  // namespace napgnn
