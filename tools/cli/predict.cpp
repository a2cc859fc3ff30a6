#include "arguments.hpp"
#include "commands.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "data_flags.hpp"
#include "model_file/weights.hpp"
#include "models/graph/inference.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "output.hpp"
#include "results.hpp"
#include "tasks/graph/predictions.hpp"
#include "tasks/reasoner/predictions.hpp"
#include "terminal.hpp"
#include "train/run_folder.hpp"

namespace napgnn::cli {
namespace {

struct PredictCall {
  std::string model, dataset, out, hints_out, attention, embeddings, embed;
  ReasoningRequest reasoning;
  OptionFlags flags;
  DataFlags data;
  DeviceChoice device;
  bool force = false;
  bool json = false;
};

/// Nothing if `path` is empty.
std::optional<AtomicFile> second_output(const PredictCall& call, const char* flag, const std::string& path) {
  if (path.empty()) return std::nullopt;
  const auto place = [](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
  };
  const std::pair<const char*, const std::string*> others[] = {{"--out", &call.out},
                                                               {"--attention", &call.attention}};
  for (const auto& [other_flag, other] : others) {
    if (other != &path && !other->empty() && place(path) == place(*other))
      fail_usage(flag, " and ", other_flag, " name the same file");
  }
  prepare_output(path, call.force);
  return std::optional<AtomicFile>(std::in_place, path);
}

Results predict_with_graph_model(const PredictCall& call, Backend& backend, const TensorFile& file,
                                 const Settings& settings) {
  const ReasoningRequest& request = call.reasoning;
  if (request.algorithm || request.source || request.max_steps || !call.hints_out.empty())
    fail_usage("--algorithm, --source, --max-steps and --hints-out do not apply to graph tasks");
  const GraphModel model = GraphModel::load(backend, file);
  const int64_t batch_size = with_settings({}, overlay(stored_settings(file), settings)).batch_size;
  if (!call.embed.empty() && call.embeddings.empty())
    fail_usage("--embed needs --embeddings, the file to write");
  constexpr std::string_view kLevels[] = {"nodes", "graphs"};
  const Level level = call.embed.empty() ? model.encoding().level : enum_named<Level>(kLevels, call.embed);
  std::optional<AtomicFile> attention = second_output(call, "--attention", call.attention);
  std::optional<AtomicFile> embeddings = second_output(call, "--embeddings", call.embeddings);
  AtomicFile out(call.out);
  const EncodedGraphs graphs =
      encode_for(model.encoding(), call.data.load(call.dataset, model.encoding(), ModelUse::kPredict),
                 print_note, print_note);
  if (attention) write_attention(model, graphs, *attention);
  if (embeddings) write_embeddings(model, graphs, batch_size, level, *embeddings);
  const int64_t rows = write_predictions(model, graphs, batch_size, out);
  if (attention) attention->commit();
  if (embeddings) embeddings->commit();
  out.commit();
  return {{"rows", rows}};
}

Results predict_with_reasoner(const PredictCall& call, Backend& backend, const TensorFile& file,
                              const Settings& settings) {
  if (!settings.empty()) fail_usage("--batch-size does not apply: a reasoner runs on one graph");
  if (!call.attention.empty()) fail_usage("--attention does not apply to reasoners");
  if (!call.embeddings.empty() || !call.embed.empty()) fail_usage("--embeddings does not apply to reasoners");
  std::optional<AtomicFile> hints = second_output(call, "--hints-out", call.hints_out);
  AtomicFile out(call.out);
  Results results =
      write_reasoning(load_reasoner(backend, file), call.data.load(call.dataset, Purpose::kKeep),
                      call.reasoning, out, hints ? &*hints : nullptr, print_note);
  if (hints) hints->commit();
  out.commit();
  return results;
}

int run_predict(const PredictCall& call) {
  if (call.out.empty()) fail_usage("--out is required: the CSV file to write");
  const Settings settings = call.flags.checked();
  prepare_output(call.out, call.force);
  const std::shared_ptr<Backend> backend = call.device.open();
  const TensorFile file = read_model_file(call.model);
  Results results = (holds_reasoner(file) ? predict_with_reasoner : predict_with_graph_model)(call, *backend,
                                                                                              file, settings);
  results.emplace_back("file", call.out);
  print_results(results, call.json);
  return 0;
}

void add_reasoning_arguments(PredictCall& call, std::vector<Argument>& arguments) {
  ReasoningRequest& request = call.reasoning;
  const auto set_steps = [&request](const std::string& text) {
    request.max_steps = parse_option<int64_t>("--max-steps", text);
    if (*request.max_steps < 1) fail_usage("--max-steps is ", text, "; expected at least 1");
  };
  arguments.insert(
      arguments.end(),
      {{"--source", "NODE", "Reasoners: the name of the node to start from",
        [&request](const std::string& text) { request.source = text; }},
       {"--algorithm", "NAME", "Reasoners: which to run, if the model knows several",
        [&request](const std::string& text) { request.algorithm = text; }},
       {"--max-steps", "N",
        "Reasoners: stop here if the hints have not settled; 3 a node by default, at most 1000", set_steps},
       {"--hints-out", "FILE", "Reasoners: a CSV file for each step's predicted hints", &call.hints_out}});
}

}  // namespace

Command predict_command() {
  const auto call = std::make_shared<PredictCall>();
  std::vector<Argument> arguments = {
      {"MODEL", "", "A model file, or the folder that train wrote", &call->model},
      {"DATASET", "", "Data with the columns that the model was trained on", &call->dataset},
      {"--out", "FILE", "The CSV file to write", &call->out},
      {"--attention", "FILE", "A CSV file for each edge's attention weights", &call->attention},
      {"--embeddings", "FILE", "A CSV file for each node's or graph's embedding", &call->embeddings},
      {"--embed", "nodes|graphs", "Whose embeddings; by default those of what the model predicts for",
       &call->embed},
      {"--force", "", "Replace that file if it exists", &call->force}};
  add_reasoning_arguments(*call, arguments);
  call->flags.add_arguments(arguments, {"batch_size"});
  call->data.add_arguments(arguments);
  call->device.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &call->json});
  return {"predict", "Write a model's answer for each node or graph", arguments,
          [call] { return run_predict(*call); }};
}

}  // namespace napgnn::cli
