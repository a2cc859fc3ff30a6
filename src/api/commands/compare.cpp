#include <atomic>

#include "api/commands/shared.hpp"
#include "datasets/load/data_options.hpp"
#include "devices/devices.hpp"
#include "sweep/report.hpp"
#include "sweep/runner.hpp"
#include "tasks/training_run.hpp"

namespace napgnn {
namespace {

const OptionTable& sweep_options() {
  static const OptionTable table = grouped(
      "Sweep",
      {text_option("out", "DIR", "The folder of the sweep; the same command again carries on"),
       text_option("config", "FILE", "The grid as JSON, where a value may be a list; flags override it"),
       text_option("shard", "I/N", "Do only share I, from 0, of N; mpirun's ranks share the runs unasked"),
       integer_option("jobs", "Runs at a time (default: one a core, or one on a GPU)", {0, 65535})});
  return table;
}

Shard parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos) fail_usage("--shard is '", text, "'; expected I/N, such as 0/4");
  const Shard shard = {parse_option<uint16_t>("the I of --shard I/N", text.substr(0, slash)),
                       parse_option<uint16_t>("the N of --shard I/N", text.substr(slash + 1))};
  if (shard.index >= shard.count) fail_usage("--shard is ", text, "; I counts from 0, and stays below N");
  return shard;
}

Options with_one_name(Options lists) {
  if (const auto aggregators = lists.extract("aggregators")) lists["aggregator"] = aggregators.mapped();
  return lists;
}

Sweep open_sweep(Call& call, const Options& own, Backend& backend) {
  DataSource data = source_of(call, 0);
  Options lists;
  if (own.contains("config")) {
    lists = with_one_name(config_for(own.at("config"), data));
    try {
      Options grid = overlay({{"aggregator", "nap"}}, lists);
      take_data_options(grid);
      const Grid checked(grid);
    } catch (const UsageError& error) {
      fail_usage(own.at("config"), ": ", error.what());
    }
  }
  lists = overlay_lists(std::move(lists), with_one_name(call.options));
  lists.merge(sweep_data_options(own.at("out")));
  data.options = take_data_options(lists);
  const Grid checked(lists);  // Before the data, which may take long to read.
  const Kind& kind = kind_of(data);
  const TaskSource source = open_tasks(kind, {std::move(data), nullptr, true, call.notify});
  return {Grid(lists, source.own_splits), kind, source.make, backend, own.at("out")};
}

/// Returns whether the caller stopped them.
bool run_pending(const Call& call, const Sweep& sweep, Shard shard, int asked_jobs, Backend& backend,
                 int cores, bool cuda_graphs) {
  const std::string device = backend.name();
  const int64_t pending = std::ssize(sweep.pending(shard));
  if (pending == 0) return false;
  // Freeing memory in one thread would break another's capture.
  if (cuda_graphs && backend.device_bytes() > 0 && std::exchange(asked_jobs, 1) > 1)
    fail_usage("--cuda-graphs needs --jobs 1");
  const int jobs = asked_jobs > 0 ? static_cast<int>(std::min<int64_t>(pending, asked_jobs))
                                  : sweep.usual_jobs(shard, backend, cores);
  PlanTable plan = sweep.plan();
  std::erase_if(plan,
                [](const PlanRow& row) { return row.topic == "model"; });  // That of one run among many.
  plan.push_back({"runs", concat(pending, " of ", sweep.grid().num_runs(), " runs to do here, ", jobs,
                                 " at a time on ", device)});
  show_plan(call, plan);
  std::atomic<bool> stop = !call.progress(0, pending, [] { return ""; });
  const auto report = [&](double done, int64_t total) {
    constexpr int64_t kTicks = 1000;  // In a run.
    const int64_t ticks = std::llround(done * kTicks);
    if (!stop)
      stop =
          !call.progress(ticks, total * kTicks, [&] { return concat("runs ", ticks / kTicks, "/", total); });
  };
  sweep.run({[&] { return open_device(device, std::max(1, cores / jobs), {}, 0, cuda_graphs); }, jobs, shard,
             [&] { return stop.load(); }, report});
  return stop;
}

Outcome run_compare(Call call) {
  const Options own = take_options(call.options, sweep_options());
  if (!own.contains("out")) fail_usage("--out is required: the folder of the sweep");
  // A launcher's ranks meet only in the folder. A given share replaces theirs, since under srun it is the
  // same one.
  const Shard shard = own.contains("shard") ? parse_shard(own.at("shard")) : call.rank;
  const Options device = take_options(call.options, device_options());
  const std::shared_ptr<Backend> backend = open_call_device(device, call);
  const Sweep sweep = open_sweep(call, own, *backend);
  const Grid& grid = sweep.grid();
  const bool stopped = run_pending(call, sweep, shard, std::stoi(value_of(own, "jobs", "0")), *backend,
                                   threads_for(device, call), is_on(device, "cuda_graphs"));
  if (const int64_t left = std::ssize(sweep.pending()); left > 0) {
    call.inform(concat(left, " of ", grid.num_runs(), " runs are left; ",
                       stopped ? "the same command carries on" : "the last shard to end writes the results"));
    return {Json{{"runs", grid.num_runs()}, {"pending", left}}.dump(), std::vector<std::string>(), stopped};
  }

  const std::vector<RunRecord> records = sweep.records();
  const Summary summary = write_report(sweep.path(), grid, call.arguments[0], records);
  if (std::all_of(records.begin(), records.end(), [](const RunRecord& one) { return one.diverged(); }))
    fail(own.at("out"),
         "every run diverged, so there is nothing to compare; the first: ", records[0].divergence);
  call.inform("wrote results.csv and report.html in " + own.at("out"));
  std::vector<std::string> lines;
  add_table(ranking_table(grid, summary), lines);
  if (!summary.baselines.empty()) {
    lines.emplace_back();
    add_table(baseline_table(summary), lines);
  }
  if (!summary.comparisons.empty()) {
    lines.emplace_back();
    add_table(comparison_table(summary), lines);
  }
  if (!summary.graph_verdict.empty()) lines.insert(lines.end(), {"", summary.graph_verdict});
  return {summary_json(grid, summary), lines};
}

}  // namespace

Command compare_command() {
  const OptionTable grid = grouped(
      "Sweep",
      {text_option("aggregators", "A,B",
                   "Those to compare; with mlp among them, it says whether the graph helps"),
       text_option("seeds", "N", "Seeds for each cell, from --seed (default: 3, or 1 with several splits)"),
       text_option("splits", "N|all", "How many of the data set's splits, from --split")});
  return {"compare",
          "Compare aggregators over a grid; an option takes a list, as in --lr 0.01,0.001",
          "napgnn compare toy:vote --aggregators nap,softmax,sum --out sweep",
          {{"DATASET", "A file, a folder, an archive or a generator"}},
          joined({grid, sweep_options(), all_options(&Kind::train_options), device_options()}),
          run_compare};
}

}  // namespace napgnn
