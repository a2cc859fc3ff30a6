#include "tasks/network_options.hpp"

#include "core/fail.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"

namespace napgnn {

NetworkConfig network_config(const TrainOptions& options) {
  return {.aggregator = options.aggregator,
          .block = {.dim = options.dim,
                    .heads = options.heads,
                    .epsilon = static_cast<float>(options.epsilon),
                    .bias_init = static_cast<float>(options.bias_init)},
          .layers = options.layers,
          .init_scale = static_cast<float>(options.init_scale)};
}

void check_network_options(const TrainOptions& options) {
  checked_aggregator(options.aggregator, network_config(options).block);
  // The system hands out more memory than it has and kills the process later, so a hopeless size is caught
  // here.
  constexpr double kWeightsPerSquare = 12;  // In a block, for each dim * dim.
  constexpr double kCopies = 5;             // The weights, the best ones, the gradient and two moments.
  const double bytes = kCopies * sizeof(float) * kWeightsPerSquare * std::pow(options.dim, 2) *
                       static_cast<double>(options.layers);
  if (bytes > system_memory()) {
    fail("out of memory", "training these weights takes ", bytes_text(bytes), ", and there is ",
         bytes_text(system_memory()), "; reduce --dim or --layers");
  }
}

PlanRow describe_network(const TrainOptions& options) {
  return {"model",
          concat(options.aggregator, " with ", counted(options.layers, "layer"), " of width ", options.dim)};
}

void start_undirected(const Parameters& parameters) {
  for (const Parameter& parameter : parameters.list()) {
    if (parameter.section != Section::kEdgeInput || parameter.name.ends_with(".table")) continue;
    const int64_t width = parameter.value.cols();
    std::vector<float> values = parameter.value.to_host();
    for (auto end = values.end(); end != values.begin(); end -= width)
      std::fill(end - (parameter.is_vector ? width : std::min<int64_t>(2, width)), end, 0);
    parameter.value.assign(values);
  }
}

}  // namespace napgnn
