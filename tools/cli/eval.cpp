#include "arguments.hpp"
#include "commands.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "data_flags.hpp"
#include "model_file/weights.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "results.hpp"
#include "tasks/graph/scorer.hpp"
#include "tasks/reasoner/score.hpp"
#include "tasks/sequence/task.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

struct EvalCall {
  std::string model, dataset;
  std::vector<int> sizes;
  OptionFlags flags;
  DataFlags data;
  DeviceChoice device;
  bool json = false;
};

Results eval_graph_model(const EvalCall& call, Backend& backend, const TensorFile& file,
                         const Settings& settings) {
  check_applicable(kGraphTask, settings);
  if (!call.sizes.empty()) fail_usage("--nodes does not apply to graph tasks");
  Dataset data = call.data.load(call.dataset, stored_encoding(file), ModelUse::kScore);
  return results_of(evaluate_graph_model(backend, file, std::move(data), settings, print_note));
}

Results eval_reasoner(const EvalCall& call, Backend& backend, const TensorFile& file,
                      const Settings& settings) {
  check_applicable(kReasoningTask, settings);
  require_no_settings(call.data.checked(), call.dataset);
  for (const char* name : {"seed", "batch_size"}) {
    if (settings.contains(name))
      fail_usage(find_named(train_options(), "option", name).flag(), " does not apply to scoring a reasoner");
  }
  const ReasonerEvaluation evaluation = evaluate_reasoner(backend, file, call.dataset, settings, call.sizes);
  return results_of(evaluation.scores, evaluation.details);
}

Results eval_sequence_model(const EvalCall& call, Backend& backend, const TensorFile& file,
                            const Settings& settings) {
  check_applicable(kSequenceTask, settings);
  if (!call.sizes.empty()) fail_usage("--nodes does not apply to sequence tasks");
  return results_of(evaluate_sequence_model(backend, file, *sequence_task_name(call.dataset), settings));
}

int run_eval(const EvalCall& call) {
  const Settings settings = call.flags.checked();
  const std::shared_ptr<Backend> backend = call.device.open();
  const TensorFile file = read_model_file(call.model);
  const auto evaluate = sequence_task_name(call.dataset) ? eval_sequence_model
                        : holds_reasoner(file)           ? eval_reasoner
                                                         : eval_graph_model;
  print_results(evaluate(call, *backend, file, settings), call.json);
  return 0;
}

std::vector<int> parse_sizes(const std::string& text) {
  std::vector<int> sizes;
  std::istringstream parts(text + ",");
  for (std::string part; std::getline(parts, part, ',');) {
    if (sizes.emplace_back(parse_option<int>("--nodes", part)) < 1)
      fail_usage("--nodes is ", part, "; expected at least 1");
  }
  return sizes;
}

}  // namespace

Command eval_command() {
  const auto call = std::make_shared<EvalCall>();
  std::vector<Argument> arguments = {
      {"MODEL", "", "A model file, or the folder that train wrote", &call->model},
      {"DATASET", "", "Labelled data", &call->dataset},
      {"--nodes", "N[,N]", "Reasoners: test at these sizes",
       [call](const std::string& text) { call->sizes = parse_sizes(text); }}};
  call->flags.add_arguments(
      arguments, {"metric", "split", "seed", "batch_size", "val_samples", "test_samples", "family"});
  call->data.add_arguments(arguments);
  call->device.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &call->json});
  return {"eval", "Score a model; options left out are those of its training", arguments,
          [call] { return run_eval(*call); }};
}

}  // namespace napgnn::cli
