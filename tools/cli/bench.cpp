#include "bench.hpp"

#include <fmt/core.h>

#include "api/commands/shared.hpp"
#include "bench/limits.hpp"
#include "bench/timing.hpp"
#include "bench/workloads.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/load/data_plan.hpp"
#include "ops/dense.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/network_options.hpp"

namespace napgnn::cli {
namespace {

using bench::median_ms;

struct Limits {
  double bandwidth, product_rate;
};

/// NaN stands for what a composed aggregator does not have.
struct Timing {
  double kernel_ms = NAN, gigabytes_a_second = NAN;
  double step_ms = NAN, products_ms = NAN, gigaflops = NAN;
};

Timing measure(Backend& backend, const bench::Batch& batch, const GraphOptions& options, double seconds) {
  Timing timing;
  const ProductPrecision precision(options.precision_on(backend));
  NetworkConfig config = network_config(options);
  config.readout = options.readout;
  bench::TrainingStep step(batch, config);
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

std::string timing_line(const std::string& name, const Timing& timing, Limits limits) {
  const auto cell = [](double value, int decimals, const char* unit = "") {
    return std::isnan(value) ? "-" : fmt::format("{:.{}f}{}", value, decimals, unit);
  };
  return fmt::format("{:<11}{:>10}{:>7}{:>14}{:>10}{:>13}{:>9}{:>9}", name, cell(timing.kernel_ms, 2),
                     cell(timing.gigabytes_a_second, 0),
                     cell(100 * timing.gigabytes_a_second / limits.bandwidth, 0, "%"),
                     cell(timing.step_ms, 2), cell(timing.products_ms, 2), cell(timing.gigaflops, 0),
                     cell(100 * timing.gigaflops / limits.product_rate, 0, "%"));
}

const OptionTable& timing_options() {
  static const OptionTable table =
      grouped("Timing", {text_option("aggregators", "A,B", "Those to time (default: all)"),
                         {.name = "seconds",
                          .help = "About how long each timing takes",
                          .range = {0, 3600},
                          .type = Option::Type::kNumber,
                          .default_text = "0.3"}});
  return table;
}

Outcome run_bench(Call call) {
  const Options own = take_options(call.options, timing_options());
  const double seconds = parse_option<double>("", value_of(own, "seconds", timing_options()[1].default_text));
  const std::vector<std::string> names =
      split_at(value_of(own, "aggregators", join(names_of(aggregators()), ",")), ',');
  const auto options_of = [&](const std::string& name) {
    return with_options(GraphOptions{{.dim = 128}}, overlay(call.options, {{"aggregator", name}}));
  };
  for (const std::string& name : names) check_network_options(options_of(name));
  const GraphOptions options = options_of(names[0]);
  const std::shared_ptr<Backend> backend =
      open_call_device(take_options(call.options, device_options()), call);
  options.precision_on(*backend);
  const std::string dataset = call.arguments.empty() ? "toy:power-law" : call.arguments[0];
  Dataset data = load_and_plan(dataset, take_data_options(call.options), DataUse::kRead, call.notify);
  for (const std::string& name : backend->name() == "cpu" ? names : std::vector<std::string>())
    check_step_fits(data, Level::kGraph, options_of(name), false);
  prepare_edges(data, {});
  const bench::Batch batch(*backend, std::move(data), options.batch_size);
  const Graph& graph = batch.inputs->graph;
  const Limits limits = {bench::memory_bandwidth(*backend, seconds), bench::product_rate(*backend, seconds)};
  std::vector<std::string> lines = {
      fmt::format("{}: memory {:.0f} GB/s, products {:.0f} GFLOP/s", backend->description(), limits.bandwidth,
                  limits.product_rate),
      fmt::format("{}: {} nodes, {} edges; width {}, {} heads, {} layers", dataset, graph.num_receivers(),
                  graph.num_edges(), options.dim, options.heads, options.layers),
      "", "aggregator  kernel ms   GB/s  of bandwidth   step ms  products ms  GFLOP/s  of rate"};
  Json table = Json::array();
  for (const std::string& name : names) {
    const Timing timing = measure(*backend, batch, options_of(name), seconds);
    lines.push_back(timing_line(name, timing, limits));
    table.push_back({{"aggregator", name},
                     {"kernel_ms", timing.kernel_ms},
                     {"kernel_gbs", timing.gigabytes_a_second},
                     {"step_ms", timing.step_ms},
                     {"products_ms", timing.products_ms},
                     {"step_gflops", timing.gigaflops}});
  }
  return outcome_of({{"device", backend->name()},
                     {"memory_gbs", limits.bandwidth},
                     {"product_gflops", limits.product_rate},
                     {"nodes", graph.num_receivers()},
                     {"edges", graph.num_edges()},
                     {"aggregators", table}},
                    lines);
}

}  // namespace

Command bench_command() {
  OptionTable model;
  const OptionTable all = TrainOptions::fields().table();
  for (const char* name : {"dim", "layers", "heads", "batch_size", "bfloat16", "tf32"}) {
    model.push_back(*find_option(all, name));
    if (model.back().type != Option::Type::kSwitch)
      model.back().default_text = to_options(TrainOptions{.dim = 128}).at(name);
  }
  return {"bench",
          "Time each aggregator and a training step, beside this machine's limits",
          "napgnn bench toy:uniform --aggregators nap,softmax",
          {{"[DATASET]",
            "Any graph data set; by default toy:power-law, beside toy:uniform and toy:small-graphs"}},
          joined({timing_options(), model, data_options(), device_options()}),
          run_bench};
}

}  // namespace napgnn::cli
