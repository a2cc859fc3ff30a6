// The commands that take a trained model: eval, predict and explain.

#include "api/commands/shared.hpp"
#include "datasets/load/data_options.hpp"
#include "model_file/weights.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

constexpr const char* kModelHelp = "A model file, or the folder that train wrote";

const OptionTable& prediction_outputs() {
  static const OptionTable table = grouped(
      "Output",
      {text_option("out", "FILE", "The CSV or Parquet file to write, or - for standard output",
                   Option::kNamesOutput),
       switch_option("force", "Replace the files to write if they exist"),
       switch_option("exact_ids", "Write ids and classes exactly, even those that a spreadsheet would run")});
  return table;
}

/// Calls use(the kind, the request), with the options checked against one of the kind's tables.
template <class Use>
auto with_model(Call& call, OptionTable Kind::*table, const Use& use) {
  const Options device = take_options(call.options, device_options());
  checked_options(all_options(table), call.options);
  const std::shared_ptr<Backend> backend = open_call_device(device, call);
  const TensorFile model = read_model_file(call.arguments[0]);
  const Kind& kind = kind_of(model);
  Options options = options_for(kind, table, call.options);
  DataSource data = source_of(call, 1);
  data.options = take_data_options(options);
  return use(kind, ModelRequest{*backend, model, std::move(data), options, call.notify, call.progress});
}

std::vector<std::filesystem::path> files_of_model(const Call& call, const ModelRequest& request) {
  std::vector<std::filesystem::path> files = {request.model.path};
  for (const char* name : kRunFileNames) files.push_back(std::filesystem::path(call.arguments[0]) / name);
  return files;
}

Outcome run_eval(Call call) {
  return outcome_of(with_model(call, &Kind::eval_options, [](const Kind& kind, ModelRequest request) {
    return kind.evaluate(std::move(request));
  }));
}

Outcome run_predict(Call call) {
  Options paths = take_options(call.options, prediction_outputs());
  if (!paths.contains("out")) fail_usage("--out is required: the CSV file to write");
  const Options switches = std::exchange(paths, {{"out", paths.at("out")}});
  Json results = with_model(call, &Kind::predict_options, [&](const Kind& kind, ModelRequest request) {
    if (kind.predict == nullptr)
      fail(request.model.path, "it holds a ", kind.model, ", which only train and eval use");
    for (const Option& output : having(kind.predict_options, Option::kNamesOutput)) {
      if (request.options.contains(output.name)) paths[output.name] = request.options.at(output.name);
    }
    std::vector<std::filesystem::path> inputs = files_of_model(call, request);
    request.data.files_read = &inputs;
    OutputFiles files(paths, is_on(switches, "force"), is_on(switches, "exact_ids"), inputs);
    Json written = kind.predict(std::move(request), files);
    if (!written.is_null()) files.commit();
    return written;
  });
  if (results.is_null()) return {.stopped = true};
  results["file"] = paths.at("out");
  return outcome_of(results);
}

const OptionTable& explanation_outputs() {
  static const OptionTable table =
      grouped("Output", {text_option("out", "FILE", "An HTML page to draw it in", Option::kNamesOutput),
                         switch_option("force", "Replace that file if it exists")});
  return table;
}

Outcome run_explain(Call call) {
  Options paths = take_options(call.options, explanation_outputs());
  const bool replace = is_on(paths, "force");
  paths.erase("force");
  const std::optional<Explanation> found =
      with_model(call, &Kind::explain_options, [&](const Kind& kind, ModelRequest request) {
        if (kind.explain == nullptr)
          fail(request.model.path, "it holds a ", kind.model,
               ", and explain needs a model of nodes or graphs");
        std::vector<std::filesystem::path> inputs = files_of_model(call, request);
        request.data.files_read = &inputs;
        if (paths.contains("out")) check_destination({paths.at("out"), replace, inputs});
        std::optional<Explanation> explanation = kind.explain(std::move(request));
        if (explanation && paths.contains("out")) {
          OutputFiles files(paths, replace, false, inputs);
          *files.open("out") << explanation->page;
          files.commit();
        }
        return explanation;
      });
  if (!found) return {.stopped = true};
  std::vector<std::string> lines(found->headline.empty() ? 0 : 1, found->headline);
  for (const Table& table : found->tables) {
    if (table.size() < 2) continue;
    if (!lines.empty()) lines.emplace_back();
    add_table(table, lines);
  }
  return outcome_of(found->results, lines);
}

}  // namespace

Command explain_command() {
  return {"explain",
          "Find the inputs that a model relies on, or what moved one node's answer",
          "napgnn explain clubs-run examples/clubs --out why.html",
          {{"MODEL", kModelHelp}, {"DATASET", "Labelled data; with --node it needs no labels"}},
          joined({explanation_outputs(), all_options(&Kind::explain_options), device_options()}),
          run_explain};
}

Command eval_command() {
  return {"eval",
          "Score a model; options left out are those of its training",
          "napgnn eval clubs-run examples/clubs",
          {{"MODEL", kModelHelp}, {"DATASET", "Labelled data"}},
          joined({all_options(&Kind::eval_options), device_options()}),
          run_eval};
}

Command predict_command() {
  return {"predict",
          "Write a model's answer for each node, edge or graph, or its links",
          "napgnn predict clubs-run examples/clubs --out clubs.csv",
          {{"MODEL", kModelHelp}, {"DATASET", "Data with the columns that the model was trained on"}},
          joined({prediction_outputs(), all_options(&Kind::predict_options), device_options()}),
          run_predict};
}

}  // namespace napgnn
