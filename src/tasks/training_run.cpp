#include "tasks/training_run.hpp"

#include "model_file/weights.hpp"
#include "tasks/fine_tuning.hpp"

namespace napgnn {
namespace {

RunFolder::Mode folder_mode(const TrainingRequest& request, bool leads) {
  if (request.resume && request.force) fail_usage("give --resume or --force, not both");
  if (request.resume && request.out.empty()) fail_usage("--resume needs --out, the folder of the run");
  if (request.resume) return leads ? RunFolder::Mode::kResume : RunFolder::Mode::kFollow;
  return request.force ? RunFolder::Mode::kReplace : RunFolder::Mode::kNew;
}

}  // namespace

TrainingRun::TrainingRun(Backend& backend, TrainingData data, const TrainingRequest& request,
                         const Notify& notify, Ranks* ranks)
    : ranks_(ranks) {
  const bool leads = ranks == nullptr || ranks->leads();
  const RunFolder::Mode mode = folder_mode(request, leads);
  Settings settings = request.settings;
  with_settings({}, settings);  // Before the data, which may take long to read.
  if (!request.out.empty() && (leads || request.resume))
    settings = folder_.emplace(request.out, mode, notify).settings_to_use(settings);

  const bool resumes = folder_ && folder_->has_checkpoint();
  std::optional<TensorFile> init;
  if (!resumes && !request.init.empty()) init = read_model_file(request.init);
  task_ = make_task(backend, std::move(data), settings, notify,
                    resumes ? folder_->fine_tuned_model()
                    : init  ? &*init
                            : nullptr);
  if (init) take_weights(*init, *task_, notify);
  if (init && folder_) folder_->mark_fine_tuned();
  if (ranks != nullptr) task_->take_share(ranks->share(), notify);
}

RunResult TrainingRun::finish(RunControl control) {
  control.folder = folder_ ? &*folder_ : nullptr;
  control.ranks = ranks_;
  return train(*task_, control);
}

Results TrainingRun::results(const RunResult& result) const {
  Results results = results_of(result.scores, task_->details());
  results.insert(results.end(), {{"best_epoch", result.state.best_epoch},
                                 {"epochs", std::ssize(result.state.epochs)},
                                 {"steps", result.state.step},
                                 {"loss", result.state.last_loss},
                                 {"parameters", task_->parameters().count()},
                                 {"step_ms", result.step_ms},
                                 {"device", task_->parameters().backend().name()}});
  return results;
}

}  // namespace napgnn
