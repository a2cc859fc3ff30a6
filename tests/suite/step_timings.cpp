#include "suite/step_timings.hpp"

#include <fstream>

#include "nn/adam.hpp"
#include "nn/network.hpp"
#include "ops/loss.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/gpu_timings.hpp"

namespace napgnn::test {
namespace {

constexpr int64_t kInputs = 50;
constexpr int64_t kOutputs = 121;
constexpr double kRate = 1e-3;

struct Steps {
  GraphBatch batch;
  Tensor targets;
  Network network;
  Adam adam{network.parameters(), {}};
  std::vector<float> losses;

  Steps(Backend& backend, const EdgeList& edges, const std::string& aggregator, int64_t width)
      : batch{edges.on(backend)},
        network(backend,
                {.aggregator = aggregator,
                 .block = {.dim = width, .bias_init = 1},
                 .node_inputs = {kInputs},
                 .outputs = kOutputs},
                0) {
    Random random(1);
    batch.nodes.numbers = normal_input(random, edges.num_receivers, kInputs).on(backend);
    Input labels(edges.num_receivers, 1);
    for (float& label : labels.values) label = static_cast<float>(random.below(kOutputs));
    targets = labels.on(backend);
  }

  void take_one() {
    targets.backend().begin_step();
    Tape tape;
    const Tensor cost =
        loss(Loss::kCrossEntropy, network.forward(batch), targets, 1.F / static_cast<float>(targets.rows()));
    tape.backward(cost);
    adam.step(std::ssize(losses) + 1, kRate);
    targets.backend().end_step();
    losses.push_back(cost.to_host()[0]);
  }

  /// A matrix's file has its number of rows after its name.
  void write(const std::filesystem::path& folder) const {
    std::filesystem::create_directories(folder);
    const auto write_matrix = [&](const std::string& name, const Tensor& matrix) {
      write_array(folder / concat(name, "@", matrix.rows()), matrix.to_host());
    };
    write_matrix("x", batch.nodes.numbers);
    write_matrix("y", targets);
    write_array(folder / "lr@1", std::vector{static_cast<float>(kRate)});
    for (const Parameter& parameter : network.parameters().list())
      write_matrix("weights." + parameter.name, parameter.value);
  }
};

}  // namespace

void time_steps(Backend& backend, Backend& replaying, const EdgeList& edges, int64_t width, double seconds,
                const std::filesystem::path& folder, std::ostream& report) {
  const std::pair<const char*, Precision> precisions[] = {
      {"float32", Precision::kFloat32}, {"tf32", Precision::kTf32}, {"bfloat16", Precision::kBfloat16}};
  report << '\n' << edges.name << ": " << edges.num_receivers << " nodes, " << edges.size() << " edges\n";
  for (const std::string aggregator : {"nap", "sum"}) {
    const std::filesystem::path files = folder / aggregator;
    Steps(backend, edges, aggregator, width).write(files);
    write_array(files / "src", edges.src);
    write_array(files / "dst", edges.dst);
    for (const auto& [name, precision] : precisions) {
      if (!backend.has(precision)) continue;
      const ProductPrecision products(precision);
      const auto timed = [&](Backend& on) {
        Steps steps(on, edges, aggregator, width);
        const double milliseconds = milliseconds_of(on, seconds, [&] { steps.take_one(); });
        return std::pair(milliseconds, steps.losses);
      };
      auto [milliseconds, losses] = timed(backend);
      backend.memory().trim();
      auto [replayed_milliseconds, replayed_losses] = timed(replaying);
      replaying.memory().trim();
      expect(losses.back() < losses.front(), "the loss to fall");
      losses.resize(std::min(losses.size(), replayed_losses.size()));
      replayed_losses.resize(losses.size());
      expect_same_bits("the losses with and without CUDA graphs", losses, replayed_losses);
      report << "  " << aggregator << " step, " << name << ": " << milliseconds << " ms, and "
             << replayed_milliseconds << " ms as a CUDA graph" << std::endl;
      write_array(files / name, std::vector<double>{milliseconds, losses[0], losses[1]});
    }
  }
}

}  // namespace napgnn::test
