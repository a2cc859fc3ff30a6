#include "tasks/reasoner/kind.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "cpu/cpu.hpp"
#include "datasets/load/data_options.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "tasks/reasoner/predictions.hpp"
#include "tasks/reasoner/task.hpp"

namespace napgnn {
namespace {

ReasonerOptions completed_options(const ReasoningSource& source, const Options& given) {
  ReasonerOptions asked = with_options(ReasonerOptions(), given);
  // The other models would take a single step.
  if (!given.contains("processor") && !given.contains("hints") && source.has_only_outputs())
    asked.processor = "witness";
  const ReasonerFamily& family = family_of(asked);
  const ReasonerOptions defaults = family.defaults(source, asked);
  ReasonerOptions options = with_options(defaults, given);
  const Options chosen = to_options(options);
  const Options usual = to_options(defaults);
  for (const std::string& name : family.unused) {
    if (chosen.at(name) != usual.at(name))
      fail_usage(flag_of(name), " does not apply to --processor ", options.processor);
  }
  const bool sparse = asked.mode == "sparse" || defaults.mode == "sparse" || source.sparse();
  if (asked.mode == "dense" && sparse)
    fail_usage("--mode dense does not apply to ",
               source.sparse() ? "sparse data" : "--processor " + options.processor);
  options.mode = sparse ? "sparse" : "dense";
  if (source.is_file() && options.nodes > 0)
    fail_usage("--nodes does not apply to a file, whose samples have their size");
  if (options.family != "er" && (source.is_file() || !source.sparse()))
    fail_usage("--family applies only to salsa: data");
  constexpr double kFloatsPerSquare = 5 * 32;  // Five copies of about 32 dim x dim matrices.
  check_memory("training these weights takes", kFloatsPerSquare * std::pow(options.dim, 2) * sizeof(float),
               "reduce --dim");
  return options;
}

TaskSource open_algorithms(TaskRequest request) {
  if (request.data.files_read != nullptr && !request.data.samples)
    request.data.files_read->emplace_back(request.data.name);
  return {
      [source = ReasoningSource(request.data), init = request.init](Backend& backend, const Options& given) {
        const ReasonerOptions options = completed_options(source, given);
        return family_of(options).make(backend, source, options, init);
      }};
}

}  // namespace

Kind reasoner_kind() {
  const OptionTable table = ReasonerOptions::fields().table();
  OptionTable for_eval = having(table, Option::kForEval);
  std::erase_if(for_eval, [](const Option& option) {
    return find_option(TrainOptions::fields().table(), option.name) != nullptr;
  });
  const OptionTable for_predict = {
      text_option("source", "NODE", "The name of the node to start from"),
      text_option("algorithm", "NAME", "Which to run, if the model knows several"),
      integer_option("max_steps", "Stop here if the run has not settled (default: what suits the model)",
                     {1}),
      text_option("hints_out", "FILE", "A CSV file for each step's predicted hints", Option::kNamesOutput),
      text_option("page", "FILE", "An HTML page that draws the steps", Option::kNamesOutput)};
  return {
      .tasks = "reasoners",
      .model = kReasonerKind,
      .recognises =
          [](const DataSource& data) {
            return data.samples || (!data.loaded && is_reasoning_data(data.name));
          },
      .train_options = table,
      .eval_options =
          grouped("Reasoners", joined({{text_option("nodes", "N[,N]", "Test at these sizes")}, for_eval})),
      .predict_options = joined({grouped("Reasoners", for_predict), data_options()}),
      .open = open_algorithms,
      .describe =
          [](const TensorFile& model) {
            return Json{{"algorithms", names_of(load_reasoner(*make_cpu_backend(1), model)->algorithms())}};
          },
      .evaluate = evaluate_reasoner,
      .predict = predict_with_reasoner};
}

}  // namespace napgnn
