#include "napgnn/train.hpp"

#include <atomic>

#include "api/datasets/options.hpp"
#include "core/notes.hpp"
#include "cpu/cpu.hpp"
#include "devices/devices.hpp"
#include "sweep/report.hpp"
#include "sweep/runner.hpp"
#include "tasks/training_run.hpp"

namespace napgnn {
namespace {

TrainResult train_on(TrainingData data, const TrainSetup& setup) {
  Options settings = setup.options;
  data.reading = take_data_settings(settings);
  const Notify notify = or_silence(setup.notify);
  const std::shared_ptr<Backend> backend = open_device(setup.device.name, setup.device.threads, notify);
  TrainingRun run(*backend, std::move(data), {settings, setup.out, setup.init, setup.resume, setup.force},
                  notify);
  bool stop = false;
  const RunResult result =
      run.finish({.stop_requested = [&] { return stop; },
                  .on_progress =
                      [&](const RunState& state, int64_t total) {
                        if (setup.progress && !stop)
                          stop = !setup.progress(static_cast<double>(state.step) /
                                                 static_cast<double>(std::max<int64_t>(1, total)));
                      }});
  if (result.interrupted) return {.stopped = true};
  const Scores& scores = result.scores;
  return {false,           scores.metric,    scores.of[kTrain],
          scores.of[kVal], scores.of[kTest], json_text(run.results(result))};
}

CompareResult compare_on(TrainingData data, const TrainSetup& setup) {
  if (setup.out.empty()) fail_usage("compare: `out` is required: the folder of the sweep");
  if (!setup.init.empty() || setup.resume || setup.force)
    fail_usage("compare: init, resume and force do not apply");
  Options lists = setup.options;
  data.reading = take_data_settings(lists);
  if (auto aggregators = lists.extract("aggregators")) lists["aggregator"] = aggregators.mapped();
  const Grid checked(lists);  // Before the data, which may take long to read.
  const Notify notify = or_silence(setup.notify);
  const std::shared_ptr<Backend> backend = open_device(setup.device.name, setup.device.threads, notify);
  const std::string name = data.loaded ? data.loaded->source : data.name;
  const TaskSource source = open_task_source(std::move(data), notify);
  const Sweep sweep(Grid(lists, source.own_splits), source.make, *backend, setup.out);

  const int cores = setup.device.threads > 0 ? setup.device.threads : default_threads();
  const int jobs = sweep.usual_jobs({}, backend->name(), cores);
  std::atomic<bool> stop = false;
  sweep.run({.open_backend = [&] { return open_device(backend->name(), std::max(1, cores / jobs), {}); },
             .jobs = jobs,
             .stop_requested = [&] { return stop.load(); },
             .on_progress =
                 [&](double done, int64_t total) {
                   if (setup.progress && !stop) stop = !setup.progress(done / static_cast<double>(total));
                 }});
  if (!sweep.pending().empty()) return {.stopped = true};
  const std::vector<RunRecord> records = sweep.records();
  const Summary summary = write_report(sweep.path(), sweep.grid(), name, records);
  CompareResult result = {.json = summary_json(sweep.grid(), summary)};
  for (const Standing& one : summary.ranking)
    result.ranking.push_back({one.name, one.score.mean, one.score.margin});
  return result;
}

}  // namespace

TrainResult train(const std::string& dataset, const TrainSetup& setup) { return train_on({dataset}, setup); }

TrainResult train(Dataset data, const TrainSetup& setup) {
  return train_on({.loaded = std::move(data)}, setup);
}

CompareResult compare(const std::string& dataset, const TrainSetup& setup) {
  return compare_on({dataset}, setup);
}

CompareResult compare(Dataset data, const TrainSetup& setup) {
  return compare_on({.loaded = std::move(data)}, setup);
}

}  // namespace napgnn
