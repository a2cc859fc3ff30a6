#pragma once

#include <functional>

#include "sweep/grid.hpp"
#include "sweep/sweep_folder.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {

/// How a sweep is carried out. None of it changes a score.
struct SweepControl {
  /// Each run gets a back end of its own. Called from several threads at once.
  std::function<std::shared_ptr<Backend>()> open_backend;
  int jobs = 1;  ///< Runs at a time.
  Shard shard;
  /// Asked before each step. If it says yes, the runs under way save a checkpoint.
  std::function<bool()> stop_requested;
  /// Called by one thread at a time, with the runs that are done, a share of those under way included.
  std::function<void(double done, int64_t total)> on_progress;
  bool tests = true;  ///< As in RunControl.
};

/// One run, with its checkpoint in `folder`. Nothing if it was stopped. on_share() hears how much of it is
/// done.
std::optional<RunRecord> carry_out(const MakeTask& make_task, const Options& options,
                                   const std::filesystem::path& folder, const SweepControl& control,
                                   const std::function<void(double)>& on_share);

SweepFolder open_sweep_folder(const std::filesystem::path& path, const Grid& grid, const MakeTask& make_task,
                              Backend& backend);

/// A grid of runs on one data set, kept in a folder.
class Sweep {
 public:
  /// Checks the whole grid before anything is written. Throws if the folder holds a sweep that it does not
  /// extend.
  Sweep(Grid grid, const Kind& kind, MakeTask make_task, Backend& backend,
        const std::filesystem::path& folder);

  /// That of the first run.
  const PlanTable& plan() const { return plan_; }
  const Grid& grid() const { return grid_; }
  const std::filesystem::path& path() const { return folder_.path(); }

  /// The shard's runs that have not ended.
  std::vector<int64_t> pending(Shard shard = {}) const;

  /// One a core, since whole runs side by side use the cores better than threads within a run; but on a GPU
  /// only as many as surely fit, which it finds by trying a step.
  int usual_jobs(Shard shard, Backend& backend, int cores) const;

  /// Carries those out. A run that diverges is recorded; any other failure stops the rest, and is thrown.
  void run(const SweepControl& control) const;

  /// In the order of the grid's runs, once none is pending.
  std::vector<RunRecord> records() const;

 private:
  void run_one(int64_t run, const SweepControl& control, const std::function<void(double)>& on_share) const;

  Grid grid_;
  MakeTask make_task_;
  PlanTable plan_;
  SweepFolder folder_;
};

}  // namespace napgnn
