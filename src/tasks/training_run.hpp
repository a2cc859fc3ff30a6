#pragma once

#include "tasks/kinds.hpp"
#include "train/loop.hpp"

namespace napgnn {

/// What `train` is asked, beside the data.
struct TrainingRequest {
  Settings settings;
  std::filesystem::path out, init;  ///< Either may be empty.
  bool resume = false;
  bool force = false;
};

/// A task with its folder, set up from a request.
class TrainingRun {
 public:
  /// Of several `ranks`, the first writes to the folder, and the others read only its checkpoint.
  TrainingRun(Backend& backend, TrainingData data, const TrainingRequest& request, const Notify& notify,
              Ranks* ranks = nullptr);

  const Task& task() const { return *task_; }

  /// Fills in the control's folder and ranks.
  RunResult finish(RunControl control);

  /// What is reported of a run that was not interrupted.
  Results results(const RunResult& result) const;

 private:
  Ranks* ranks_;
  std::optional<RunFolder> folder_;
  std::unique_ptr<Task> task_;
};

}  // namespace napgnn
