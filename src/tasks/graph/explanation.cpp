#include "tasks/graph/explanation.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "models/graph/inference.hpp"
#include "tasks/graph/evaluation.hpp"
#include "tasks/graph/model_data.hpp"
#include "tasks/graph/node_explanation.hpp"

namespace napgnn {
namespace {

std::optional<Explanation> of_columns(const GraphModel& model, ModelRequest request, Shuffles shuffles) {
  const std::string title = dataset_title(request.data.name);
  const Notify notify = request.notify;
  const ScoredData scored = data_to_score(model, std::move(request));
  const Part part = !scored.parts[kTest].rows.empty()  ? kTest
                    : !scored.parts[kVal].rows.empty() ? kVal
                                                       : kTrain;
  if (part != kTest)
    notify(concat("there are no test rows, so the inputs are judged on the ", kPartNames[part], " part"));
  const char* const name = part == kTest && scored.unverified ? "unverified" : kPartNames[part];
  const Metric& metric = choose_metric(scored.options.metric, model.encoding());
  const double score =
      metric.score(GraphScorer(model, scored.graphs, scored.options.batch_size,
                               is_large(model, scored.graphs.inputs, scored.options.batch_size))
                       .outcomes(scored.parts[part], false));
  if (std::isnan(score))
    fail(scored.graphs.source(), metric.name, " is undefined on the ", name, " part; give another --metric");
  shuffles.batch_size = scored.options.batch_size;
  bool stopped = false;
  shuffles.progress = [&stopped, goes_on = shuffles.progress](int64_t done, int64_t total) {
    return !(stopped = !goes_on(done, total));
  };
  const std::vector<Importance> found =
      column_importance(model, scored.graphs, scored.parts[part], metric, shuffles);
  if (stopped) return std::nullopt;

  Json results = {{"metric", metric.name}, {"part", name}, {"score", score}, {"columns", Json::array()}};
  Table table = {{"input", "of", concat("loss of ", name, " ", metric.name, " from ", fixed_text(score, 4))}};
  for (const auto& [piece, loss] : found) {
    const char* const of = piece.of == InputPiece::Of::kNodes ? "nodes" : "edges";
    results["columns"].push_back(
        {{"name", piece.name}, {"of", of}, {"importance", loss.mean}, {"margin", loss.margin}});
    table.push_back({piece.name, of, interval_text(loss)});
  }
  return Explanation{
      results,
      "",
      {table},
      page_html("A model on " + title, importance_html(found, metric.name, name) + table_html(table))};
}

Explanation of_node(const NodeExplanation& found) {
  constexpr size_t kInputsShown = 15;
  const char* const what = found.is_probability ? "probability" : "value";
  Json results = {{"node", found.node},
                  {"prediction", found.prediction},
                  {what, found.value},
                  {"edges", Json::array()},
                  {"inputs", Json::array()}};
  Table edges = {{"source", "target", "hops", "effect", concat(what, " without it")}};
  for (const NodeExplanation::Edge& edge : found.edges) {
    results["edges"].push_back({{"source", edge.source},
                                {"target", edge.target},
                                {"hops", edge.hops},
                                {"effect", edge.effect},
                                {"without", edge.without}});
    edges.push_back({edge.source, edge.target, std::to_string(edge.hops), fixed_text(edge.effect, 4),
                     fixed_text(edge.without, 4)});
  }
  Table inputs = {{"input", "of", "value", "effect", concat(what, " without it")}};
  std::vector<Mark> marks;
  for (const NodeExplanation::Input& input : found.inputs) {
    results["inputs"].push_back({{"name", input.name},
                                 {"of", input.whose},
                                 {"value", input.value},
                                 {"effect", input.effect},
                                 {"without", input.without}});
    if (marks.size() == kInputsShown) continue;
    inputs.push_back(
        {input.name, input.whose, input.value, fixed_text(input.effect, 4), fixed_text(input.without, 4)});
    marks.push_back({concat(input.name, " (", input.whose, ")"), input.effect});
  }
  const std::string headline =
      concat(found.node, ": ", found.prediction, found.is_probability ? ", with probability " : " is ",
             fixed_text(found.value, 4));
  const std::string unit = found.is_probability ? "log-odds of that answer" : "answer";
  std::string body;
  if (!found.edges.empty()) {
    body +=
        section_html("Edges", concat("An effect is how much an edge raises the ", unit,
                                     ". Blue edges raise it, and orange ones lower it. "
                                     "Edges that stand in for one another may each seem to matter little.")) +
        figure_html("edges", ring_figure(found.drawing)) + table_html(edges);
  }
  if (!marks.empty()) {
    body += section_html("Inputs", "Each is compared with the values of random other rows.") +
            figure_html("inputs", mark_figure("effect on the " + unit, marks, false, 3)) + table_html(inputs);
  }
  return {results, headline, {edges, inputs}, page_html(headline, body)};
}

}  // namespace

std::optional<Explanation> explain_graph_model(ModelRequest request) {
  const GraphModel model = GraphModel::load(request.backend, request.model);
  const Level level = model.encoding().level;
  if (level == Level::kPair)
    fail(request.model.path, "it predicts links, and explain needs a model of labels");
  if (level == Level::kEdge && request.options.contains("node"))
    fail_usage("--node needs a model of nodes or graphs, and this one labels edges");
  const auto take = [&](const char* name) {
    const auto entry = request.options.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  };
  const Shuffles shuffles = {.repeats = std::stoll(take("repeats").value_or("5")),
                             .seed = std::stoull(take("seed").value_or("0")),
                             .progress = [progress = request.progress](int64_t done, int64_t total) {
                               return !progress ||
                                      progress(done, total, [&] { return concat("trial ", done + 1); });
                             }};
  const std::optional<std::string> node = take("node");
  if (!node) return of_columns(model, std::move(request), shuffles);
  const EncodedGraphs graphs =
      encode_for(model.encoding(),
                 data_for_model(std::move(request.data), model.encoding(), DataUse::kRead, request.notify),
                 request.notify);
  const std::optional<NodeExplanation> found =
      explain_node(model, graphs, node_named(graphs.data(), *node), shuffles);
  return found ? std::optional(of_node(*found)) : std::nullopt;
}

}  // namespace napgnn
