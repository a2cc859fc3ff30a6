#pragma once

#include "tasks/kinds.hpp"
#include "train/loop.hpp"

namespace napgnn {

/// What `train` is asked, beside the data.
struct TrainingRequest {
  Options options;                          ///< Those of the data too. They override the config file.
  std::filesystem::path out, init, config;  ///< Any may be empty.
  bool resume = false;
  bool force = false;

  /// For the first of the ranks, or for another.
  RunFolder::Mode folder_mode(bool leads) const;
};

/// Its flags over its config file, checked.
Options request_options(const TrainingRequest& request, const DataSource& data);

/// The options of a config file, for `data`. Those that describe one file apply only to the DATASET that the
/// config names, if it names one.
Options config_for(const std::filesystem::path& config, const DataSource& data);

/// A task with its folder, set up from a request.
class TrainingRun {
 public:
  /// Of several `ranks`, the first writes to the folder, and the others read only its checkpoint.
  TrainingRun(Backend& backend, DataSource data, const TrainingRequest& request, const Notify& notify,
              Ranks* ranks = nullptr);

  const Task& task() const { return *task_; }
  const PlanTable& plan() const { return plan_; }

  /// Fills in the control's folder and ranks. A run that ends writes its report.
  RunResult finish(RunControl control);

  /// What is reported of a run that was not interrupted.
  Json results(const RunResult& result);

 private:
  Ranks* ranks_;
  std::string dataset_;
  Notify notify_;
  std::optional<RunFolder> folder_;
  std::unique_ptr<Task> task_;
  PlanTable plan_;
};

}  // namespace napgnn
