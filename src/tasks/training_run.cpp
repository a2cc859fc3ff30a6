#include "tasks/training_run.hpp"

#include <nlohmann/json.hpp>

#include "datasets/load/data_options.hpp"
#include "model_file/weights.hpp"
#include "tasks/fine_tuning.hpp"
#include "train/run_report.hpp"

namespace napgnn {
namespace {

constexpr const char* kDatasetKey = "dataset";

std::string whole_path(const std::string& name) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
}

/// Data in memory has been read already, and perhaps planned.
void drop_what_is_done(Options& stored, const DataSource& data) {
  if (!data.loaded) return;
  take_options(stored, having(data_options(), Option::kOfReader));
  for (const auto& [name, value] : data.loaded->settings) {
    if (value_of(stored, name) == value) stored.erase(name);
  }
}

/// The options that only the run's folder keeps, since a model may go where its files are not.
Options reading_options(const DataSource& data) {
  Options given = data.options;
  Options reading = take_options(given, having(data_options(), Option::kOfFile));
  if (reading.contains("node_table")) reading["node_table"] = whole_path(reading["node_table"]);
  if (!reading.empty() && !data.loaded) reading[kDatasetKey] = whole_path(data.name);
  reading.merge(take_options(given, having(data_options(), Option::kOfReader)));
  return reading;
}

}  // namespace

Options config_for(const std::filesystem::path& config, const DataSource& data) {
  Options options = read_config(config);
  const auto dataset = options.extract(kDatasetKey);
  if (dataset && (data.loaded || dataset.mapped() != whole_path(data.name)))
    take_options(options, having(data_options(), Option::kOfFile));
  drop_what_is_done(options, data);
  return options;
}

RunFolder::Mode TrainingRequest::folder_mode(bool leads) const {
  if (resume && force) fail_usage("give --resume or --force, not both");
  if (resume && out.empty()) fail_usage("--resume needs --out, the folder of the run");
  if (resume) return leads ? RunFolder::Mode::kResume : RunFolder::Mode::kFollow;
  return force ? RunFolder::Mode::kReplace : RunFolder::Mode::kNew;
}

Options request_options(const TrainingRequest& request, const DataSource& data) {
  const OptionTable known = all_options(&Kind::train_options);
  Options options = checked_options(known, request.options);
  if (!request.config.empty()) {
    try {
      options = overlay(checked_options(known, config_for(request.config, data)), options);
    } catch (const UsageError& error) {
      fail_usage(request.config.string(), ": ", error.what());
    }
  }
  with_options(TrainOptions(), options);
  return options;
}

TrainingRun::TrainingRun(Backend& backend, DataSource data, const TrainingRequest& request,
                         const Notify& notify, Ranks* ranks)
    : ranks_(ranks), dataset_(data.name), notify_(notify) {
  const bool leads = ranks == nullptr || ranks->leads();
  const RunFolder::Mode mode = request.folder_mode(leads);
  const OptionTable known = all_options(&Kind::train_options);
  Options options = request_options(request, data);  // Before the data, which may take long to read.
  if (!request.out.empty() && (leads || request.resume)) folder_.emplace(request.out, mode, notify);
  const bool resumes = folder_ && folder_->has_checkpoint();
  if (resumes) {
    Options stored = folder_->resumed_options(known, options);
    stored.erase(kDatasetKey);
    drop_what_is_done(stored, data);
    options = std::move(stored);
  }

  std::vector<std::filesystem::path> inputs;
  std::optional<TensorFile> init;
  if (!resumes && !request.init.empty())
    inputs.emplace_back(init.emplace(read_model_file(request.init)).path);
  if (!resumes && !request.config.empty()) inputs.push_back(request.config);
  data.options = take_data_options(options);
  data.files_read = &inputs;
  const Options reading = reading_options(data);
  const Kind& kind = kind_of(data);
  options_for(kind, &Kind::train_options, options);
  const TensorFile* const start = resumes ? folder_->fine_tuned_model() : init ? &*init : nullptr;
  task_ = open_tasks(kind, {std::move(data), start, false, notify}).make(backend, options);
  plan_ = task_->plan();
  if (init) plan_.push_back(take_weights(*init, *task_));
  if (folder_ && leads) folder_->prepare(reading, inputs, init.has_value());
  if (ranks != nullptr) task_->take_share(ranks->share(), notify);
}

RunResult TrainingRun::finish(RunControl control) {
  control.folder = folder_ ? &*folder_ : nullptr;
  control.ranks = ranks_;
  RunResult result = train(*task_, control);
  const bool reports = folder_ && !result.interrupted && (ranks_ == nullptr || ranks_->leads());
  if (reports && !folder_->save_report(run_report(*task_, result, dataset_)))
    notify_(concat("the folder has a ", kReportName, " that no run wrote, so this one's is left out"));
  return result;
}

Json TrainingRun::results(const RunResult& result) {
  Json results = results_of(result.scores, task_->details());
  results.update({{"best_epoch", result.state.best_epoch},
                  {"epochs", result.state.epochs.size()},
                  {"steps", result.state.step},
                  {"loss", result.state.last_loss},
                  {"parameters", task_->parameters().count()},
                  {"step_ms", result.step_ms},
                  {"device", task_->parameters().backend().name()}});
  return results;
}

}  // namespace napgnn
