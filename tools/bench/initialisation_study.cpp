// The paper's study of initialisation: how each aggregator's output changes with the number of inputs, when
// q, k and v are standard normal. Writes spread.svg and norm.svg.
//
//   bench_initialisation_study FOLDER

#include <cstdio>
#include <numeric>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "core/random.hpp"
#include "cpu/cpu.hpp"
#include "ops/complete.hpp"
#include "ops/slicing.hpp"
#include "report/figures.hpp"

using namespace napgnn;

namespace {

constexpr int64_t kWidth = 128;
constexpr int64_t kLongest = 2048;
constexpr int64_t kSequences = 16;  // For each length.

/// Of every sequence's first token.
std::vector<Series> outputs_at(Backend& backend, int64_t length) {
  Random random(length);
  std::vector<float> values(kSequences * length * 3 * kWidth);
  for (float& value : values) value = static_cast<float>(random.normal());
  const Tensor qkv(backend, kSequences * length, 3 * kWidth, values);
  std::vector<int64_t> offsets = {0};
  while (std::ssize(offsets) <= kSequences) offsets.push_back(offsets.back() + length);
  const CompleteGraphs graphs(backend, offsets);

  const auto attend = [&](const AttentionOptions& options) {
    return complete_attention(graphs, qkv, options, Receivers::kFirst);
  };
  const auto pooled = [&](Reducer reducer) {
    return complete_pool(graphs, reducer, take_columns(qkv, 2 * kWidth, kWidth), Receivers::kFirst);
  };
  const auto named = [](const char* name, const Tensor& out) {
    const std::vector<float> host = out.to_host();
    return Series{name, {host.begin(), host.end()}};
  };
  return {named("nap", attend({Weighting::kNap})),
          named("softmax", attend({Weighting::kSoftmax})),
          named("non", attend({.weighting = Weighting::kNon, .logit_scale = 1 / std::sqrt(float{kWidth})})),
          named("sum", pooled(Reducer::kSum)),
          named("mean", pooled(Reducer::kMean)),
          named("max", pooled(Reducer::kMax))};
}

void study(const std::filesystem::path& folder) {
  const auto backend = make_cpu_backend();
  LineChart spread = {.title = "Standard deviation of the output", .x_label = "inputs", .logarithmic = true};
  LineChart norm = {
      .title = "Norm of the output (root mean square)", .x_label = "inputs", .logarithmic = true};
  for (int64_t length = 1; length <= kLongest; length *= 2) {
    const std::vector<Series> outputs = outputs_at(*backend, length);
    for (LineChart* chart : {&spread, &norm}) {
      chart->x_names.push_back(std::to_string(length));
      chart->lines.resize(outputs.size());
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const std::vector<double>& all = outputs[i].values;
      const double mean = std::accumulate(all.begin(), all.end(), 0.0) / (kSequences * kWidth);
      const double mean_square =
          std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / (kSequences * kWidth);
      spread.lines[i].name = norm.lines[i].name = outputs[i].name;
      spread.lines[i].values.push_back(std::sqrt(mean_square - mean * mean));
      norm.lines[i].values.push_back(std::sqrt(mean_square * kWidth));
    }
  }
  std::filesystem::create_directories(folder);
  write_file(folder / "spread.svg", line_figure(spread));
  write_file(folder / "norm.svg", line_figure(norm));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) fail_usage("expected FOLDER");
    study(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
