// napgnn's side of witness_step.py: bench_witness MODEL SAMPLES LOOPS THREADS STEPS OUT
//
// Writes the logits and the gradients on all the samples to OUT, and prints the median time of a training
// step.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "cpu/cpu.hpp"
#include "datasets/generators/files/file.hpp"
#include "model_file/weights.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "nn/adam.hpp"
#include "ops/tape.hpp"
#include "reasoning/witness/network.hpp"

int main(int argc, char** argv) try {
  using namespace napgnn;
  if (argc != 7) fail_usage("usage: bench_witness MODEL SAMPLES LOOPS THREADS STEPS OUT");
  const std::shared_ptr<Backend> backend = make_cpu_backend(std::stoi(argv[4]));
  const std::unique_ptr<reasoning::Model> loaded = load_reasoner(*backend, read_model_file(argv[1]));
  const auto& model = dynamic_cast<const reasoning::WitnessReasoner&>(*loaded);
  const std::vector<Sample> samples = std::get<Samples>(read_generated(argv[2])).samples;
  const int loops = std::stoi(argv[3]);

  TensorFile results;
  const auto keep = [&](const std::string& name, const Tensor& tensor) {
    results.tensors[name] = {{tensor.size()}, tensor.to_host()};
  };
  const std::vector<const Sample*> addresses = reasoning::checked_batch(samples, model.config().dim, loops);
  const reasoning::SampleBatch batch(*backend, addresses);
  Tensor state = model.embed(0, batch, samples);
  for (int i = 0; i < loops; ++i) state = model.loop(state, samples.front().num_nodes);
  keep("logits", model.logits(0, batch, state).back());
  const auto backward = [&] {
    Tape tape;
    tape.backward(model.loss(0, samples, loops));
  };
  backward();
  for (const Parameter& parameter : model.parameters().list())
    keep(parameter.name, parameter.value.gradient().take());
  write_tensor_file(argv[6], {"napgnn benchmark", 1}, results);

  Adam adam(model.parameters(), {.weight_decay = 0.01, .decoupled = true, .max_norm = 1});
  std::vector<double> times(std::max(1, std::stoi(argv[5])));
  for (size_t step = 0; step < times.size(); ++step) {
    const auto start = std::chrono::steady_clock::now();
    backward();
    adam.step(static_cast<int64_t>(step) + 1, 1e-3);
    times[step] = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::printf("%g\n", times[times.size() / 2]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
