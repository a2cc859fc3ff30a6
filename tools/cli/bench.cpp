#include <fmt/core.h>

#include "arguments.hpp"
#include "bench/limits.hpp"
#include "bench/timing.hpp"
#include "bench/workloads.hpp"
#include "commands.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "data_flags.hpp"
#include "datasets/graph/edges.hpp"
#include "ops/dense.hpp"
#include "results.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/network_options.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

using bench::median_ms;

struct BenchCall {
  std::string dataset = "toy:power-law";
  std::string aggregators = join(names_of(napgnn::aggregators()), ",");
  double seconds = 0.3;
  OptionFlags flags;
  DataFlags data;
  DeviceChoice device;
  bool json = false;
};

struct Limits {
  double bandwidth, product_rate;
};

/// NaN stands for what a composed aggregator does not have.
struct Timing {
  double kernel_ms = NAN, gigabytes_a_second = NAN;
  double step_ms = NAN, products_ms = NAN, gigaflops = NAN;
};

Timing measure(Backend& backend, const bench::Batch& batch, const TrainOptions& options, double seconds) {
  Timing timing;
  const Bfloat16Products precision(options.bfloat16);
  bench::TrainingStep step(batch, network_config(options));
  timing.step_ms = median_ms(backend, seconds, [&] { step.run(); });
  backend.memory().trim();
  if (!bench::is_fused(options.aggregator)) return timing;
  const bench::ProductsAlone products(batch, step.network());
  timing.products_ms = median_ms(backend, seconds, [&] { products.run(); });
  timing.gigaflops = products.flops() / timing.step_ms / 1e6;
  const bench::Aggregation kernel(batch.inputs->graph, options.aggregator, options.dim, options.heads);
  timing.kernel_ms = median_ms(backend, seconds, [&] { kernel.run(); });
  timing.gigabytes_a_second = kernel.bytes() / timing.kernel_ms / 1e6;
  return timing;
}

void print_timing(const std::string& name, const Timing& timing, Limits limits) {
  const auto cell = [](double value, int decimals, const char* unit = "") {
    return std::isnan(value) ? "-" : fmt::format("{:.{}f}{}", value, decimals, unit);
  };
  fmt::print("{:<11}{:>10}{:>7}{:>14}{:>10}{:>13}{:>9}{:>9}\n", name, cell(timing.kernel_ms, 2),
             cell(timing.gigabytes_a_second, 0),
             cell(100 * timing.gigabytes_a_second / limits.bandwidth, 0, "%"), cell(timing.step_ms, 2),
             cell(timing.products_ms, 2), cell(timing.gigaflops, 0),
             cell(100 * timing.gigaflops / limits.product_rate, 0, "%"));
  std::fflush(stdout);
}

int run_bench(const BenchCall& call) {
  TrainOptions options = with_settings({.dim = 128}, call.flags.checked());
  const std::vector<std::string> names = split_at(call.aggregators, ',');
  if (names.empty()) fail_usage("--aggregators is empty");
  for (const std::string& name : names) check_network_options(with_settings(options, {{"aggregator", name}}));
  const std::shared_ptr<Backend> backend = call.device.open();
  if (options.bfloat16 && !backend->has_bfloat16()) fail_usage("--bfloat16 needs a CPU with AVX-512 BF16");
  Dataset data = call.data.load(call.dataset, Purpose::kKeep);
  for (const std::string& name : backend->name() == "cpu" ? names : std::vector<std::string>())
    check_step_fits(data, Level::kGraph, with_settings(options, {{"aggregator", name}}));
  prepare_edges(data, {}, print_note);
  const bench::Batch batch(*backend, std::move(data), options.batch_size);
  const Graph& graph = batch.inputs->graph;
  const Limits limits = {bench::memory_bandwidth(*backend, call.seconds),
                         bench::product_rate(*backend, call.seconds)};
  if (!call.json) {
    fmt::print("{}: memory {:.0f} GB/s, products {:.0f} GFLOP/s\n", backend->description(), limits.bandwidth,
               limits.product_rate);
    fmt::print("{}: {} nodes, {} edges; width {}, {} heads, {} layers\n\n", printable(call.dataset),
               graph.num_receivers(), graph.num_edges(), options.dim, options.heads, options.layers);
    fmt::print("aggregator  kernel ms   GB/s  of bandwidth   step ms  products ms  GFLOP/s  of rate\n");
  }
  ResultTable table;
  for (const std::string& name : names) {
    options.aggregator = name;
    const Timing timing = measure(*backend, batch, options, call.seconds);
    if (!call.json) print_timing(name, timing, limits);
    table.push_back({{"aggregator", name},
                     {"kernel_ms", timing.kernel_ms},
                     {"kernel_gbs", timing.gigabytes_a_second},
                     {"step_ms", timing.step_ms},
                     {"products_ms", timing.products_ms},
                     {"step_gflops", timing.gigaflops}});
  }
  if (!call.json) return 0;
  print_results({{"device", backend->name()},
                 {"memory_gbs", limits.bandwidth},
                 {"product_gflops", limits.product_rate},
                 {"nodes", graph.num_receivers()},
                 {"edges", graph.num_edges()},
                 {"aggregators", table}},
                true);
  return 0;
}

}  // namespace

Command bench_command() {
  const auto call = std::make_shared<BenchCall>();
  const auto set_seconds = [call](const std::string& text) {
    call->seconds = parse_option<double>("--seconds", text);
    if (!(call->seconds >= 0 && call->seconds <= 3600))
      fail_usage("--seconds is ", text, "; expected 0 to 3600");
  };
  std::vector<Argument> arguments = {
      {"[DATASET]", "",
       "Any graph data set; by default toy:power-law, beside toy:uniform and toy:small-graphs",
       &call->dataset},
      {"--aggregators", "A,B", "Those to time; all by default", &call->aggregators},
      {"--seconds", "X", "About how long each timing takes; 0.3 by default", set_seconds}};
  call->flags.add_arguments(arguments, {"dim", "layers", "heads", "batch_size", "bfloat16"});
  call->data.add_arguments(arguments);
  call->device.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &call->json});
  return {"bench", "Time each aggregator and a training step, beside this machine's limits", arguments,
          [call] { return run_bench(*call); }};
}

}  // namespace napgnn::cli
