#include "tasks/graph/evaluation.hpp"

#include <nlohmann/json.hpp>

#include "core/notes.hpp"
#include "core/text.hpp"
#include "datasets/transforms/sorting.hpp"
#include "datasets/transforms/times.hpp"
#include "models/graph/inference.hpp"
#include "tasks/graph/model_data.hpp"
#include "tasks/graph/scorer.hpp"
#include "tasks/graph/snapshots.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

Dataset labelled_data(DataSource source, const Encoding& encoding, const Notify& notify) {
  Dataset data = data_for_model(std::move(source), encoding, DataUse::kScore, notify);
  require_label(data);
  if (encoding.edges.plan_version > 1) sort_by_id(data);
  if (encoding.level == Level::kEdge) sort_edges(data);
  return data;
}

LabelledGraphs graphs_to_score(Dataset data, const Encoding& encoding, const Notify& notify) {
  EdgeOptions edges = encoding.edges;
  edges.keeps_file_edges = require_label(data).level == Level::kEdge;  // A misfit is named later.
  prepare_edges(data, edges);
  return {std::move(data), encoding, notify};
}

Outcomes outcomes_in_time(const GraphModel& model, const Dataset& data, const RowParts& rows, Part part) {
  Snapshot snapshot = snapshot_for(data, model.encoding().level, rows, part);
  const LabelledGraphs graphs = graphs_to_score(std::move(snapshot.data), model.encoding(), or_silence({}));
  return GraphScorer(model, graphs, 1, is_large(model, graphs.inputs, 1))
      .outcomes(parts_of(graphs.inputs.data(), snapshot.rows)[part], false);
}

RowParts rows_to_score(const Dataset& data, const GraphOptions& options, bool by_own_split,
                       const RowParts& seen, const Notify& notify) {
  GraphOptions own = options;
  own.folds = 0;
  RowParts rows = by_own_split ? split_rows(data, own, kPlanVersion) : RowParts(seen.size(), kTest);
  int64_t moved = 0;
  bool tests = false;
  for (const int64_t row : labelled_rows(*require_label(data).column)) {
    if (rows[row] && seen[row].value_or(kTest) != kTest) {
      moved += rows[row] == kTest ? 1 : 0;
      rows[row] = seen[row];
    }
    tests = tests || rows[row] == kTest;
  }
  if (moved > 0 && (by_own_split || !tests)) {
    notify(concat(data.source, ": the model was trained or validated on ", counted(moved, "row"),
                  " that would be test rows here, so they are scored as train or val; if these are other "
                  "rows, give --unseen"));
  }
  return rows;
}

}  // namespace

SeenRows rows_seen_by(const TensorFile& model, DataSource data) {
  SeenRows seen = SeenRows::of_model(model);
  if (model.metadata.contains(kSeenRowsKey) || model.metadata.contains("state")) return seen;
  const Encoding encoding = stored_encoding(model);
  for (const char* name : {"label", "split_column", "make_splits", "split_seed"}) {
    data.options.erase(name);
    if (name != std::string_view("label") && encoding.data_settings.contains(name))
      data.options[name] = encoding.data_settings.at(name);
  }
  try {
    const LabelledGraphs graphs =
        graphs_to_score(labelled_data(std::move(data), encoding, or_silence({})), encoding, or_silence({}));
    if (model.text("trained_on") != std::to_string(graphs.fingerprint())) return seen;
    const Dataset& same = graphs.inputs.data();
    seen.add_run(same, encoding, split_rows(same, with_options(GraphOptions(), stored_options(model)), 1));
  } catch (const Error&) {
    // The model does not fit this data, so it was not trained on it.
  }
  seen.incomplete = false;
  return seen;
}

ScoredData data_to_score(const GraphModel& model, ModelRequest request) {
  const Encoding& encoding = model.encoding();
  GraphOptions options =
      with_options(GraphOptions(), overlay(stored_options(request.model), request.options));
  choose_metric(options.metric, encoding);  // Before the data, which may take long to read.
  const Options& given = request.data.options;
  const bool split_is_given =
      given.contains("split_column") || given.contains("make_splits") || request.options.contains("split");
  const bool ignored_own_split = options.folds > 0 || encoding.data_settings.contains("make_splits");
  const SeenRows seen =
      is_on(request.options, "unseen") ? SeenRows() : rows_seen_by(request.model, request.data);
  Dataset read = labelled_data(std::move(request.data), encoding, request.notify);
  std::optional<Dataset> timed =
      is_timed(read) && read.num_graphs() == 1 ? std::optional(read) : std::nullopt;
  LabelledGraphs graphs = graphs_to_score(std::move(read), encoding, request.notify);
  const Dataset& data = graphs.inputs.data();

  const bool by_own_split = has_own_split(data, encoding.level) && (split_is_given || !ignored_own_split);
  if (!request.options.contains("split") && (ignored_own_split || options.split >= std::ssize(data.splits)))
    options.split = 0;
  if (request.options.contains("seed") || (request.options.contains("split") && !by_own_split))
    request.notify(
        "--seed and --split make no new split here: the rows that the model has not seen are the test part");
  RowParts rows =
      rows_to_score(data, options, by_own_split,
                    seen.parts_in(data, encoding.level, require_label(data).column), request.notify);
  const std::vector<double> times = timed ? row_times(*timed, encoding.level) : std::vector<double>();
  const RowParts labelled =
      row_parts({.train = labelled_rows(*require_label(data).column)}, std::ssize(rows));
  for (size_t row = 0; row < times.size(); ++row) {
    if (std::isnan(times[row]) || !labelled[row]) rows[row].reset();
  }
  const Parts parts = parts_of(data, rows);
  return {options, std::move(graphs), parts, seen.incomplete, std::move(timed), std::move(rows)};
}

Json evaluate_graph_model(ModelRequest request) {
  const GraphModel model = GraphModel::load(request.backend, request.model);
  const Encoding& encoding = model.encoding();
  const Notify notify = request.notify;
  const ScoredData scored = data_to_score(model, std::move(request));
  const auto& [options, graphs, parts, unverified, timed, rows] = scored;
  const Metric& metric = choose_metric(options.metric, encoding);
  GraphScorer scorer(model, graphs, options.batch_size, is_large(model, graphs.inputs, options.batch_size));
  Json results = {{"metric", metric.name}};
  Json counts;
  for (const Part part : kParts) {
    if (parts[part].rows.empty()) continue;
    const Outcomes outcomes = timed ? outcomes_in_time(model, *timed, rows, part)
                                    : scorer.outcomes(parts[part], graphs.inputs.num_graphs() == 1);
    const char* const name = part == kTest && unverified ? "unverified" : kPartNames[part];
    results[name] = metric.score(outcomes);
    counts[name] = parts[part].rows.size();
    if (part == kTest && !unverified) results["metrics"] = all_metrics(outcomes, encoding);
  }
  if (results.contains("unverified")) {
    notify(
        "this model keeps no list of the rows that it was trained on, so the score is unverified, and no "
        "test score; if it has seen none of these rows, give --unseen");
  }
  results["rows"] = counts;
  return results;
}

}  // namespace napgnn
