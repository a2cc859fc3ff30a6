#include "tasks/graph/kind.hpp"

#include <atomic>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "core/notes.hpp"
#include "models/graph/inference.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/graph/evaluation.hpp"
#include "tasks/graph/explanation.hpp"
#include "tasks/graph/model_data.hpp"
#include "tasks/graph/prediction_files.hpp"
#include "tasks/graph/task.hpp"
#include "tasks/links/evaluation.hpp"
#include "tasks/links/prediction_files.hpp"
#include "tasks/links/task.hpp"
#include "tasks/network_options.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

TaskSource open_graphs(TaskRequest request) {
  const TensorFile* const init = request.init;
  const SeenRows seen = init == nullptr ? SeenRows() : rows_seen_by(*init, request.data);
  const auto data = std::make_shared<Dataset>(
      init == nullptr
          ? planned_data(std::move(request.data), DataUse::kTrain, request.notify)
          : data_for_model(std::move(request.data), stored_encoding(*init), DataUse::kTrain, request.notify));
  const auto make = [data, init, seen, many = request.many, notify = request.notify,
                     noted = std::make_shared<std::atomic<bool>>()](Backend& backend,
                                                                    const Options& options) {
    const Notify once = noted->exchange(true) ? or_silence({}) : notify;
    Dataset own = many ? Dataset(*data) : std::move(*data);
    if (value_of(own.settings, "task") == "link") {
      if (init != nullptr)
        fail_usage("--init does not apply to --task link; train on the old and the new links together");
      return make_link_task(backend, std::move(own), options, once);
    }
    if (init == nullptr) return make_graph_task(backend, std::move(own), options, once);
    const GraphModel model = GraphModel::load(backend, *init);
    const EarlierModel earlier = {model, seen};
    return make_graph_task(backend, std::move(own), options, once, &earlier);
  };
  return {make, std::ssize(data->splits)};
}

Json describe_graph_model(const TensorFile& model) {
  const Encoding encoding = stored_encoding(model);
  const std::array tasks = {"classification", "multilabel", "regression"};
  Json facts = {{"task", tasks[static_cast<size_t>(encoding.answer)]},
                {"level", level_name(encoding.level)},
                {"label", encoding.label.name}};
  if (encoding.level == Level::kPair) {
    facts["task"] = "link";
    facts.erase("label");
    if (!encoding.edge_type.empty()) facts["relations"] = names_of(encoding.links.relations);
  }
  if (encoding.answer == Answer::kClass) facts["classes"] = encoding.label.categories;
  if (encoding.threshold != 0.5) facts["threshold"] = encoding.threshold;
  facts.update({{"node_inputs", names_of(encoding.node_inputs)},
                {"edge_inputs", names_of(encoding.edge_inputs)},
                {"weight", encoding.edge_weights},
                {"directed", encoding.edges.flow != Flow::kUndirected}});
  return facts;
}

Json predict_with_graph_model(ModelRequest request, OutputFiles& files) {
  const GraphModel model = GraphModel::load(request.backend, request.model);
  const Encoding& encoding = model.encoding();
  const int64_t batch_size =
      with_options(GraphOptions(), overlay(stored_options(request.model), request.options)).batch_size;
  const std::string embed = value_of(request.options, "embed");
  if (!embed.empty() && !request.options.contains("embeddings"))
    fail_usage("--embed needs --embeddings, the file to write");
  const bool of_links = encoding.level == Level::kPair;
  const size_t asks = request.options.count("top_k") + request.options.count("pairs");
  if (of_links && asks != 1) fail_usage("a model of links needs either --top-k K or --pairs FILE");
  if (!of_links && asks > 0) {
    fail_usage(
        "--top-k and --pairs need a model of links, and this one labels ", level_name(encoding.level), "s",
        encoding.level == Level::kEdge ? "; to ask about a pair, add it to the edges with an empty label"
                                       : "");
  }
  const DataSource source = {.options = request.data.options, .files_read = request.data.files_read};
  Dataset data = data_for_model(std::move(request.data), encoding, DataUse::kRead, request.notify);
  std::optional<PairTable> pairs;
  if (request.options.contains("pairs"))
    pairs.emplace(request.options.at("pairs"), source, data, encoding, request.notify);
  TableOutput* const out = files.open("out");
  TableOutput* const attention = files.open("attention");
  TableOutput* const embeddings = files.open("embeddings");
  EncodedGraphs graphs = encode_for(encoding, std::move(data), request.notify);
  if (attention != nullptr) write_attention(model, graphs, *attention);
  if (embeddings != nullptr)
    write_embeddings(
        model, graphs, batch_size,
        (embed.empty() ? encoding.level == Level::kGraph : embed == "graphs") ? Level::kGraph : Level::kNode,
        *embeddings);
  if (of_links) {
    const LinkGraph graph(std::move(graphs), encoding.links);
    if (pairs) return {{"rows", write_pair_scores(model, graph, *pairs, *out, request.notify)}};
    const std::optional<int64_t> rows =
        write_recommendations(model, graph, value_of(source.options, "relation"),
                              std::stoll(request.options.at("top_k")), *out, request.progress);
    return rows ? Json{{"rows", *rows}} : Json();
  }
  const std::optional<SeenRows> seen = request.model.metadata.contains(kSeenRowsKey)
                                           ? std::optional(SeenRows::of_model(request.model))
                                           : std::nullopt;
  return {{"rows", write_predictions(model, graphs, batch_size, seen, *out)}};
}

}  // namespace

Kind graph_kind() {
  const OptionTable own = GraphOptions::fields().table();
  const OptionTable outputs = grouped(
      "Output",
      {text_option("attention", "FILE", "A CSV file for each edge's attention weights", Option::kNamesOutput),
       text_option("embeddings", "FILE", "A CSV file for each node's or graph's embedding",
                   Option::kNamesOutput),
       {.name = "embed",
        .help = "Whose embeddings (default: those of what the model predicts for)",
        .choices = one_of({"nodes", "graphs"})},
       integer_option("top_k", "For a model of links: recommend this many to each node", {1, 1e9}),
       text_option("pairs", "FILE", "For a model of links: score the pairs in this table")});
  return {
      .tasks = "graph tasks",
      .model = kGraphModelKind,
      .recognises = [](const DataSource& /*data*/) { return true; },
      .train_options = GraphOptions::table(),
      .eval_options = joined({having(own, Option::kForEval), data_options()}),
      .predict_options = joined({outputs, having(own, Option::kForPredict), data_options()}),
      .explain_options =
          joined({grouped("Explanation",
                          {text_option("node", "ID", "Explain this node's answer, or its graph's"),
                           integer_option("repeats", "Shuffles of each input (default: 5)", {2, 1000}),
                           integer_option("seed", "Seeds the shuffles", {0, 1e18})}),
                  having(own, Option::kForEval), data_options()}),
      .open = open_graphs,
      .check = [](const Options& options) { check_network_options(with_options(TrainOptions(), options)); },
      .describe = describe_graph_model,
      .evaluate =
          [](ModelRequest request) {
            const bool of_links = stored_encoding(request.model).level == Level::kPair;
            return (of_links ? evaluate_link_model : evaluate_graph_model)(std::move(request));
          },
      .predict = predict_with_graph_model,
      .explain = explain_graph_model,
      .vary = varied_graph_options};
}

}  // namespace napgnn
