#include "sweep/runner.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "ops/tape.hpp"
#include "train/loop.hpp"

namespace napgnn {
namespace {

/// Returns the plan of the first run.
PlanTable check_grid(const Grid& grid, const Kind& kind, const MakeTask& make_task, Backend& backend) {
  const std::unique_ptr<Task> first = make_task(backend, grid.run_options(0));
  if (grid.num_cells() > 1 && !first->has_validation()) {
    fail_usage(
        "the data set has no validation part to choose settings on; give each option one value, or --folds");
  }
  const int64_t cells = kind.check == nullptr ? 0 : grid.num_cells();
  for (int64_t run = 0; run < grid.num_contenders() * cells; ++run)
    kind.check(overlay(first->config().values, grid.run_options(run)));
  // The last runs have every contender, on the last split.
  for (int64_t run = grid.num_runs() - grid.num_contenders(); run < grid.num_runs(); ++run)
    make_task(backend, grid.run_options(run));
  return first->plan();
}

/// The runs of a shard take turns through the contenders and the cells, so that none gets all the slow ones.
bool belongs_to(const Grid& grid, int64_t run, Shard shard) {
  const int64_t contender = run % grid.num_contenders();
  const int64_t place = contender * grid.num_cells() * grid.num_repeats() + run / grid.num_contenders();
  return place % shard.count == shard.index;
}

}  // namespace

Sweep::Sweep(Grid grid, const Kind& kind, MakeTask make_task, Backend& backend,
             const std::filesystem::path& folder)
    : grid_(std::move(grid)),
      make_task_(std::move(make_task)),
      plan_(check_grid(grid_, kind, make_task_, backend)),
      folder_(open_sweep_folder(folder, grid_, make_task_, backend)) {}

std::vector<int64_t> Sweep::pending(Shard shard) const {
  std::vector<int64_t> runs;
  for (int64_t run = 0; run < grid_.num_runs(); ++run) {
    if (belongs_to(grid_, run, shard) && !folder_.has(run)) runs.push_back(run);
  }
  return runs;
}

int Sweep::usual_jobs(Shard shard, Backend& backend, int cores) const {
  constexpr int64_t kMostOnGpu = 8;  // CUDA feeds a GPU through so many queues.
  constexpr size_t kMargin = 16;     // For other settings, larger batches and validation.
  int64_t jobs = std::min<int64_t>(cores, std::ssize(pending(shard)));
  if (backend.device_bytes() > 0 && jobs > 1) {
    for (int64_t run = grid_.num_runs() - grid_.num_contenders(); run < grid_.num_runs(); ++run) {
      const std::unique_ptr<Task> task = make_task_(backend, grid_.run_options(run));
      task->load_batch(0);
      Tape tape;
      tape.backward(task->loss(0));
    }
    const auto fitting =
        static_cast<int64_t>(backend.device_bytes() / kMargin / backend.memory().held_bytes());
    jobs = std::min({jobs, kMostOnGpu, fitting});
    backend.synchronize();
    backend.memory().trim();
  }
  return static_cast<int>(std::max<int64_t>(1, jobs));
}

std::vector<RunRecord> Sweep::records() const {
  std::vector<RunRecord> all(grid_.num_runs());
  for (int64_t run = 0; run < grid_.num_runs(); ++run) all[run] = folder_.read(run);
  return all;
}

std::optional<RunRecord> carry_out(const MakeTask& make_task, const Options& options,
                                   const std::filesystem::path& folder, const SweepControl& control,
                                   const std::function<void(double)>& on_share) {
  const auto start = std::chrono::steady_clock::now();
  const std::shared_ptr<Backend> backend = control.open_backend();
  const std::unique_ptr<Task> task = make_task(*backend, options);
  RunRecord record = {.options = task->config().values,
                      .metric = task->metric_name(),
                      .higher_is_better = task->higher_is_better(),
                      .data = task->fingerprint(),
                      .parameters = task->parameters().count()};
  RunFolder checkpoints(folder, RunFolder::Mode::kResume, [](const std::string&) {});
  const auto on_step = [&](const RunState& state, int64_t total) {
    for (size_t epoch = record.vals.size(); epoch < state.epochs.size(); ++epoch) {
      record.losses.push_back(state.epochs[epoch].loss);
      record.vals.push_back(state.epochs[epoch].val);
    }
    on_share(static_cast<double>(state.step) / static_cast<double>(total + 1));
  };
  try {
    const RunResult result = train(*task, {.folder = &checkpoints,
                                           .stop_requested = control.stop_requested,
                                           .on_progress = on_step,
                                           .tests = control.tests});
    if (result.interrupted) return std::nullopt;
    if (control.tests) record.breakdown = task->breakdown();
    for (const Part part : kParts) record.scores[part] = result.scores.of[part].value_or(NAN);
    record.baselines = task->baselines();
    record.best_epoch = result.state.best_epoch;
    record.step_ms = result.step_ms;
  } catch (const Diverged& error) {
    record.divergence = error.what();
  }
  record.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  record.memory_bytes = static_cast<double>(backend->memory().held_bytes());
  return record;
}

SweepFolder open_sweep_folder(const std::filesystem::path& path, const Grid& grid, const MakeTask& make_task,
                              Backend& backend) {
  return {path, grid, [&](const Options& options) {
            const std::unique_ptr<Task> task = make_task(backend, options);
            return SweepFolder::Identity{task->config().values, task->fingerprint()};
          }};
}

void Sweep::run_one(int64_t run, const SweepControl& control,
                    const std::function<void(double)>& on_share) const {
  const std::optional<RunRecord> record =
      carry_out(make_task_, grid_.run_options(run), folder_.checkpoint_path(run), control, on_share);
  if (!record) return;
  folder_.write(run, *record);
  std::error_code ignored;
  std::filesystem::remove_all(folder_.checkpoint_path(run), ignored);
  on_share(1);
}

void Sweep::run(const SweepControl& control) const {
  const std::vector<int64_t> runs = pending(control.shard);
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  std::mutex mutex;
  double done = 0;

  SweepControl shared = control;
  shared.stop_requested = [&] { return failed || (control.stop_requested && control.stop_requested()); };
  const auto work = [&] {
    try {
      for (size_t i = next++; i < runs.size() && !shared.stop_requested(); i = next++) {
        double counted = 0;
        run_one(runs[i], shared, [&](double share) {
          const std::lock_guard lock(mutex);
          done += share - counted;
          counted = share;
          if (control.on_progress) control.on_progress(done, std::ssize(runs));
        });
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> workers(std::max(0, control.jobs - 1));
    for (std::jthread& worker : workers) worker = std::jthread(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace napgnn
