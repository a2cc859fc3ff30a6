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
#include "sweep/report.hpp"
#include "sweep/runner.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

struct CompareCall {
  std::string dataset, config, out, shard;
  Settings lists;  ///< Of the flags that are not training options.
  OptionFlags flags;
  DataFlags data;
  DeviceChoice device;
  int jobs = 0;
  bool json = false;
};

/// The share that --shard names, divided again among the launcher's ranks. They meet only in the folder, so
/// no MPI library is needed.
Shard own_shard(const std::string& text) {
  Shard shard;
  if (!text.empty()) {
    const size_t slash = text.find('/');
    if (slash == std::string::npos) fail_usage("--shard is '", text, "'; expected I/N, such as 0/4");
    shard = {parse_option<uint16_t>("the I of --shard I/N", text.substr(0, slash)),
             parse_option<uint16_t>("the N of --shard I/N", text.substr(slash + 1))};
    if (shard.index >= shard.count) fail_usage("--shard is ", text, "; I counts from 0, and stays below N");
  }
  const WorkShare rank = launched_share();
  return {shard.index + shard.count * rank.index, shard.count * rank.count};
}

Sweep open_sweep(const CompareCall& call, Backend& backend) {
  Settings given = call.flags.unchecked();
  given.insert(call.lists.begin(), call.lists.end());
  const Settings lists =
      overlay_lists(call.config.empty() ? Settings() : read_sweep_config(call.config), given);
  const Grid checked(lists);  // Before the data, which may take long to read.
  const TaskSource source = open_task_source({call.dataset, call.data.checked()}, print_note);
  return {Grid(lists, source.own_splits), source.make, backend, call.out};
}

void run_pending(const CompareCall& call, const Sweep& sweep, Shard shard, const std::string& device) {
  const int64_t pending = std::ssize(sweep.pending(shard));
  if (pending == 0) return;
  const int cores = call.device.threads > 0 ? call.device.threads : own_cores();
  const int jobs = call.jobs > 0 ? static_cast<int>(std::min<int64_t>(pending, call.jobs))
                                 : sweep.usual_jobs(shard, device, cores);
  print_note(fmt::format("{} of {} runs to do here, {} at a time on {}", pending, sweep.grid().num_runs(),
                         jobs, device));
  ProgressDisplay display;
  catch_interrupts();
  const auto show = [&](double done, int64_t total) {
    constexpr int64_t kTicks = 1000;  // In a run.
    const int64_t ticks = std::llround(done * kTicks);
    if (display.due(ticks, total * kTicks))
      display.show(ticks, total * kTicks, fmt::format("runs {}/{}", ticks / kTicks, total));
  };
  sweep.run(
      {[&] { return open_device(device, std::max(1, cores / jobs), {}); }, jobs, shard, interrupted, show});
}

void print_rows(const Table& table) {
  std::vector<size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size() + 2);
  }
  for (const auto& row : table) {
    for (size_t c = 0; c + 1 < row.size(); ++c) fmt::print("{:<{}}", printable(row[c]), widths[c]);
    fmt::print("{}\n", printable(row.back()));
  }
}

int run_compare(const CompareCall& call) {
  if (call.out.empty()) fail_usage("--out is required: the folder of the sweep");
  const Shard shard = own_shard(call.shard);
  const std::shared_ptr<Backend> backend = call.device.open();
  const Sweep sweep = open_sweep(call, *backend);
  const Grid& grid = sweep.grid();
  run_pending(call, sweep, shard, backend->name());
  if (const int64_t left = std::ssize(sweep.pending()); left > 0) {
    print_note(fmt::format(
        "{} of {} runs are left; {}", left, grid.num_runs(),
        interrupted() ? "the same command carries on" : "the last shard to end writes the results"));
    if (call.json) fmt::print("{{\"runs\":{},\"pending\":{}}}\n", grid.num_runs(), left);
    return interrupted() ? interrupted_status() : 0;
  }

  const std::vector<RunRecord> records = sweep.records();
  const Summary summary = write_report(sweep.path(), grid, call.dataset, records);
  print_note(fmt::format("wrote results.csv and report.html in {}", call.out));
  if (call.json) {
    fmt::print("{}", summary_json(grid, summary));
    return 0;
  }
  print_rows(ranking_table(grid, summary));
  if (summary.comparisons.empty()) return 0;
  fmt::print("\n");
  print_rows(comparison_table(summary));
  return 0;
}

}  // namespace

Command compare_command() {
  const auto call = std::make_shared<CompareCall>();
  const auto list = [call](const char* name) {
    return [call, name](const std::string& text) { call->lists[name] = text; };
  };
  const auto set_jobs = [call](const std::string& text) {
    call->jobs = parse_option<uint16_t>("--jobs", text);
  };
  std::vector<Argument> arguments = {
      {"DATASET", "", "A file, a folder, an archive or a generator", &call->dataset},
      {"--aggregators", "A,B", "Those to compare", list("aggregator")},
      {"--out", "DIR", "The folder of the sweep; the same command again carries on", &call->out},
      {"--seeds", "N", "Seeds for each cell, from --seed; by default 3, or 1 with several splits",
       list("seeds")},
      {"--splits", "N|all", "How many of the data set's splits, from --split", list("splits")},
      {"--config", "FILE", "The grid as JSON, where a value may be a list; flags override it", &call->config},
      {"--shard", "I/N", "Do only share I, from 0, of N; mpirun's ranks share the runs unasked",
       &call->shard},
      {"--jobs", "N", "Runs at a time; by default one a core, or one on a GPU", set_jobs}};
  call->flags.add_arguments(arguments);
  call->data.add_arguments(arguments);
  call->device.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &call->json});
  return {"compare", "Compare aggregators over a grid; an option takes a list, as in --lr 0.01,0.001",
          arguments, [call] { return run_compare(*call); }};
}

}  // namespace napgnn::cli
