#include <fmt/core.h>

#include "api/commands/tune.hpp"
#include "core/notes.hpp"

namespace napgnn {
namespace {

const OptionTable& run_options() {
  static const OptionTable table = grouped(
      "Run",
      {text_option("out", "DIR", "Where the model, its options, its history and the checkpoint go"),
       text_option("init", "MODEL", "Start from this model's weights, with a new head if the labels differ"),
       switch_option("resume", "Carry on from the checkpoint in --out"),
       switch_option("force", "Replace the run in --out"),
       {.name = "checkpoint_every",
        .help = "Time between checkpoints",
        .value_name = "SECONDS",
        .type = Option::Type::kNumber,
        .default_text = csv_number(RunControl().checkpoint_seconds)},
       {.name = "tune",
        .help = "Search for better settings for this long; those that are given stay",
        .range = {.most = 1e6, .open_below = true},
        .value_name = "MINUTES",
        .type = Option::Type::kNumber},
       text_option("config", "FILE", "Options as JSON; flags override it")});
  return table;
}

std::string status_text(const Task& task, const RunState& state, int64_t total) {
  const auto epochs = [&](int64_t steps) { return (steps - 1) / task.steps_per_epoch() + 1; };
  const bool ended_epoch = !state.epochs.empty();
  std::string text = fmt::format("epoch {}/{}  loss {:.4f}", epochs(state.step), epochs(total),
                                 ended_epoch ? state.epochs.back().loss : state.last_loss);
  if (ended_epoch && !std::isnan(state.epochs.back().val))
    text += fmt::format("  val {:.4f} (best {:.4f})", state.epochs.back().val,
                        state.epochs[state.best_epoch - 1].val);
  return text;
}

RunResult train_with_callbacks(TrainingRun& run, const Call& call, RunControl control) {
  bool stop = false;
  std::optional<size_t> reported;  // A resumed run starts with the epochs that it had.
  const auto known = [](double score) { return std::isnan(score) ? std::nullopt : std::optional(score); };
  control.stop_requested = [&] { return stop; };
  control.on_progress = [&](const RunState& state, int64_t total) {
    if (call.on_epoch && reported && *reported < state.epochs.size()) {
      const EpochRecord& last = state.epochs.back();
      stop |= !call.on_epoch(
          {std::ssize(state.epochs), last.step, last.loss, known(last.train), known(last.val)});
    }
    reported = state.epochs.size();
    stop = stop || !call.progress(state.step, total, [&] { return status_text(run.task(), state, total); });
  };
  return run.finish(std::move(control));
}

/// Runs set_up() on every rank. If it fails on any, the first of those throws, and the others return false.
bool set_up_together(Ranks* ranks, const std::function<void()>& set_up) {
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

Outcome run_train(Call call) {
  const std::unique_ptr<Ranks> ranks = call.rank.count > 1 ? call.join_ranks() : nullptr;
  const bool leads = !ranks || ranks->leads();
  if (!leads) call.notify = call.inform = or_silence({});
  Options own;
  std::shared_ptr<Backend> backend;
  std::optional<TrainingRun> run;
  std::optional<Json> tuning = Json::object();
  const bool ready = set_up_together(ranks.get(), [&] {
    own = take_options(call.options, run_options());
    const Options device = take_options(call.options, device_options());
    backend = open_call_device(device, call);
    DataSource data = source_of(call, 0);
    TrainingRequest request = {call.options,          value_of(own, "out"),
                               value_of(own, "init"), value_of(own, "config"),
                               is_on(own, "resume"),  is_on(own, "force")};
    if (own.contains("tune"))
      tuning = tune_for(request, data, parse_option<double>("", own.at("tune")), device, call);
    if (tuning) run.emplace(*backend, std::move(data), request, call.notify, ranks.get());
  });
  if (!tuning) {
    call.inform("stopped the search; add --resume to carry on");
    return {.stopped = true};
  }
  if (!ready || !run) return {};  // The job ends with the status of the rank that says why.

  PlanTable plan = run->plan();
  plan.push_back(
      {"device", concat(ranks ? concat(ranks->share().count, " ranks of ") : "", backend->description())});
  if (!own.contains("out")) plan.push_back({"output", "none; give --out to keep the model"});
  if (leads) show_plan(call, plan);
  RunControl control;
  if (own.contains("checkpoint_every"))
    control.checkpoint_seconds = parse_option<double>("", own.at("checkpoint_every"));
  const RunResult result = train_with_callbacks(*run, call, control);
  if (ranks) ranks->leave();
  if (!leads) return {};
  if (!result.interrupted) {
    Json results = run->results(result);
    if (!tuning->empty()) results["tuning"] = *tuning;
    return outcome_of(results);
  }
  call.inform(concat("stopped after step ", result.state.step,
                     own.contains("out") ? "; add --resume to carry on" : ""));
  return {.stopped = true};
}

}  // namespace

Command train_command() {
  return {"train",
          "Train a model; options left out follow the kind and size of the data",
          "napgnn train examples/clubs --label club --out clubs-run",
          {{"DATASET", "A file, a folder, an archive or a generator"}},
          joined({run_options(), all_options(&Kind::train_options), device_options()}),
          run_train};
}

}  // namespace napgnn
