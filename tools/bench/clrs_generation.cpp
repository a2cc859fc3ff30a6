// napgnn's half of clrs_generation.py. Prints the seconds that one algorithm's samples take to make, and the
// seconds until they are also laid out as the reference's padded, one-hot arrays.

#include <chrono>
#include <cstdio>

#include "core/names.hpp"
#include "core/parse.hpp"
#include "datasets/generators/clrs/generator.hpp"

namespace napgnn {
namespace {

std::vector<std::vector<float>> padded_arrays(const Samples& set) {
  std::vector<std::vector<float>> arrays;
  for (size_t p = 0; p < set.probes.size(); ++p) {
    const Probe& probe = set.probes[p];
    const Sample& any = set.samples.front();
    const int64_t stride =
        (probe.per_frame ? set.longest() : 1) * any.cells(probe) * expanded_width(probe, any.num_nodes);
    float* out = arrays.emplace_back(stride * set.samples.size()).data();
    for (const Sample& sample : set.samples) {
      expand(probe, sample.num_nodes, sample.values[p], out);
      out += stride;
    }
  }
  return arrays;
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4) fail_usage("usage: bench_clrs_generation ALGORITHM SIZE SAMPLES SEED");
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const clrs::Generator generator(find_named(clrs::recipes(), "algorithm", arguments[0]),
                                  {.sizes = {parse_option<int>("SIZE", arguments[1])}});
  const Samples set = generator.first(parse_option<uint32_t>("SEED", arguments[3]),
                                      std::max<uint16_t>(parse_option<uint16_t>("SAMPLES", arguments[2]), 1));
  const double compact = seconds();
  const auto arrays = padded_arrays(set);
  std::printf("%.6f %.6f\n", compact, seconds());
}

}  // namespace
}  // namespace napgnn

int main(int argc, char** argv) {
  try {
    napgnn::run({argv + 1, argv + argc});
    return 0;
  } catch (const napgnn::Error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
