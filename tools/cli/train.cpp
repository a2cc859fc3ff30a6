#include <fmt/core.h>

#include <algorithm>

#include "arguments.hpp"
#include "commands.hpp"
#include "core/parse.hpp"
#include "data_flags.hpp"
#include "devices/devices.hpp"
#include "interrupt.hpp"
#include "launcher.hpp"
#include "progress.hpp"
#include "results.hpp"
#include "tasks/training_run.hpp"
#include "terminal.hpp"
#include "train/config_file.hpp"

namespace napgnn::cli {
namespace {

struct TrainCall {
  std::string dataset, config, out, init;
  OptionFlags flags;
  DataFlags data;
  DeviceChoice device;
  double checkpoint_seconds = RunControl().checkpoint_seconds;
  bool resume = false;
  bool force = false;
  bool json = false;
};

std::string status_text(const Task& task, const RunState& state, int64_t total) {
  const auto epochs = [&](int64_t steps) { return (steps - 1) / task.steps_per_epoch() + 1; };
  const bool ended_epoch = !state.epochs.empty();
  std::string text = fmt::format("epoch {}/{}  loss {:.4f}", epochs(state.step), epochs(total),
                                 ended_epoch ? state.epochs.back().loss : state.last_loss);
  if (ended_epoch && !std::isnan(state.epochs.back().val)) {
    text += fmt::format("  val {:.4f} (best {:.4f})", state.epochs.back().val,
                        state.epochs[state.best_epoch - 1].val);
  }
  return text;
}

RunResult train_with_progress(TrainingRun& run, double checkpoint_seconds, bool shows) {
  ProgressDisplay display;
  catch_interrupts();
  return run.finish({nullptr, checkpoint_seconds, interrupted, [&](const RunState& state, int64_t total) {
                       if (shows && display.due(state.step, total))
                         display.show(state.step, total, status_text(run.task(), state, total));
                     }});
}

/// A rank takes its share of the machine's cores, or the GPU of its own number.
std::shared_ptr<Backend> open_own_device(const DeviceChoice& choice, const Notify& notify) {
  const int threads = choice.threads == 0 ? own_cores() : choice.threads;
  const std::shared_ptr<Backend> backend = open_device(choice.name, threads, notify);
  const bool any_gpu = backend->name() != "cpu" && !choice.name.starts_with("cuda:");
  return any_gpu && local_share().index > 0
             ? open_device(concat("cuda:", local_share().index), threads, notify)
             : backend;
}

/// Runs set_up() on every rank. If it fails on any, the first of those throws, and the others return false.
template <class SetUp>
bool set_up_together(LaunchedRanks* ranks, const SetUp& set_up) {
  if (ranks == nullptr) return set_up(), true;
  std::vector<float> failed(ranks->share().count);
  std::exception_ptr failure;
  try {
    set_up();
  } catch (...) {
    failure = std::current_exception();
    failed[ranks->share().index] = 1;
  }
  ranks->sum(failed);
  const auto first = std::find(failed.begin(), failed.end(), 1.F);
  if (first == failed.end()) return true;
  ranks->leave();
  if (first - failed.begin() == ranks->share().index) std::rethrow_exception(failure);
  return false;
}

int run_train(const TrainCall& call) {
  const std::unique_ptr<LaunchedRanks> ranks = launched_share().count > 1 ? join_ranks() : nullptr;
  const bool leads = !ranks || ranks->leads();
  const Notify note = leads ? Notify(print_note) : [](const std::string& /*note*/) {};
  std::shared_ptr<Backend> backend;
  std::optional<TrainingRun> run;
  const bool ready = set_up_together(ranks.get(), [&] {
    const Settings settings =
        overlay(call.config.empty() ? Settings() : read_config(call.config), call.flags.checked());
    backend = open_own_device(call.device, note);
    run.emplace(*backend, TrainingData{call.dataset, call.data.checked()},
                TrainingRequest{settings, call.out, call.init, call.resume, call.force}, note, ranks.get());
  });
  if (!ready) return 0;  // The job ends with the status of the rank that says why.

  note(fmt::format("training {} on {}{}{}", run->task().summary(),
                   ranks ? concat(ranks->share().count, " ranks of ") : "", backend->description(),
                   call.out.empty() ? "; give --out to keep the model" : ""));
  const RunResult result = train_with_progress(*run, call.checkpoint_seconds, leads);
  if (ranks) ranks->leave();
  if (!leads) return 0;
  if (result.interrupted) {
    note(fmt::format("stopped after step {}{}", result.state.step,
                     call.out.empty() ? "" : "; add --resume to carry on"));
    return interrupted_status();
  }
  print_results(run->results(result), call.json);
  return 0;
}

}  // namespace

Command train_command() {
  const auto call = std::make_shared<TrainCall>();
  const auto set_interval = [call](const std::string& text) {
    call->checkpoint_seconds = parse_option<double>("--checkpoint-every", text);
    if (call->checkpoint_seconds < 0) fail_usage("--checkpoint-every is ", text, "; expected at least 0");
  };
  std::vector<Argument> arguments = {
      {"DATASET", "", "A file, a folder, an archive or a generator", &call->dataset},
      {"--out", "DIR", "Where the model, its options, its history and the checkpoint go", &call->out},
      {"--init", "MODEL", "Start from this model's weights, with a new head if the labels differ",
       &call->init},
      {"--resume", "", "Carry on from the checkpoint in --out", &call->resume},
      {"--force", "", "Replace the run in --out", &call->force},
      {"--checkpoint-every", "SECONDS", "Time between checkpoints; 30 by default", set_interval},
      {"--config", "FILE", "Options as JSON; flags override it", &call->config}};
  call->flags.add_arguments(arguments);
  call->data.add_arguments(arguments);
  call->device.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &call->json});
  return {"train", "Train a model; options left out follow the kind and size of the data", arguments,
          [call] { return run_train(*call); }};
}

}  // namespace napgnn::cli
