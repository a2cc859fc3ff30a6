// What a step asks of a GPU, which can be counted without one. `test_cuda_emulated [counts] -s` prints it.

#include "cuda/cuda.hpp"
#include "emulator.hpp"
#include "nn/adam.hpp"
#include "ops/tape.hpp"
#include "support/catch.hpp"
#include "tasks/kinds.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

/// Of the second step, since the first also makes what later ones keep.
emulator::Counts counts_of_a_step(DataSource data, const Options& options) {
  const emulator::OnMachine counting({.computes = false});
  const auto backend = make_cuda_backend();
  const Kind& kind = kind_of(data);
  const auto task =
      open_tasks(kind, {.data = std::move(data), .notify = ignore_note}).make(*backend, options);
  Adam adam(task->parameters(), {.max_norm = 1});
  emulator::Counts before;
  for (const int64_t step : {1, 2}) {
    before = emulator::counts();
    task->load_batch(0);
    Tape tape;
    tape.backward(task->loss(0));
    adam.step(step, 0.01);
    backend->synchronize();
  }
  return emulator::counts() - before;
}

void check_step(const emulator::Counts& step, int64_t most_launches) {
  CAPTURE(step.bytes_up, step.waits);
  CHECK(step.launches <= most_launches);
  CHECK(step.bytes_down == 0);
}

}  // namespace

TEST_CASE("the emulator counts launches, bytes and waits", "[counts]") {
  const auto backend = make_cuda_backend();
  const Tensor x(*backend, 3, 1);
  const emulator::Counts before = emulator::counts();
  x.assign(std::vector<float>{1, 2, 3});
  backend->add(x.view(), x.view(), x.view());
  CHECK(x.to_host() == std::vector<float>{2, 4, 6});
  const emulator::Counts used = emulator::counts() - before;
  CHECK(std::tuple(used.launches, used.bytes_up, used.bytes_down) == std::tuple(3, 12, 12));
  CHECK(used.waits > 0);
}

TEST_CASE("a step of three NAP layers stays within its launches", "[counts]") {
  check_step(counts_of_a_step({.loaded = ring_graphs(1, Level::kNode, Answer::kClass)},
                              {{"layers", "3"}, {"dim", "8"}}),
             80);
  check_step(counts_of_a_step({"toy:power-law"}, {{"layers", "3"}, {"dim", "128"}, {"dropout", "0"}}), 84);
}

TEST_CASE("a step of Bellman-Ford stays within its launches", "[counts]") {
  const Options few_samples = {{"val_samples", "2"}, {"test_samples", "0"}};
  check_step(counts_of_a_step({"clrs:bellman_ford"},
                              overlay(few_samples, {{"dim", "8"}, {"nodes", "4"}, {"batch_size", "2"}})),
             126);
  check_step(counts_of_a_step({"clrs:bellman_ford"}, few_samples), 1557);
}

TEST_CASE("an epoch downloads only its losses and scores", "[counts]") {
  const auto backend = make_cuda_backend();
  for (const char* fanout : {"0", "2"}) {
    const DataSource data = {.loaded = ring_graphs(30, Level::kNode, Answer::kClass)};
    const auto task =
        open_tasks(kind_of(data), {.data = data, .notify = ignore_note})
            .make(*backend,
                  {{"layers", "1"}, {"dim", "4"}, {"epochs", "2"}, {"batch_size", "64"}, {"fanout", fanout}});
    std::vector<int64_t> bytes_at_epoch;
    const auto on_progress = [&](const RunState& state, int64_t) {
      bytes_at_epoch.resize(state.epochs.size(), emulator::counts().bytes_down);
    };
    train(*task, {.on_progress = on_progress});
    // A loss for each step; then two counts, three more for each of two classes, two sums and an area.
    CHECK(bytes_at_epoch.at(1) - bytes_at_epoch.at(0) == 4 * (task->steps_per_epoch() + 11));
  }
}

}  // namespace napgnn::test
