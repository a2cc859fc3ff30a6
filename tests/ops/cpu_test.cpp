#include "cpu/cpu.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <set>
#include <thread>

#include "cpu/threads.hpp"
#include "nn/blocks.hpp"
#include "ops/backends.hpp"
#include "ops/dense.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/training.hpp"
#include "support/catch.hpp"

namespace napgnn::test {

std::vector<std::shared_ptr<Backend>> backends_under_test() { return make_cpu_backend_per_target(2); }

TEST_CASE("each back end under test runs a different vector target, the default one first") {
  const auto backends = backends_under_test();
  std::set<std::string> descriptions;
  for (const auto& backend : backends) descriptions.insert(backend->description());
  CHECK(descriptions.size() == backends.size());
  CHECK(make_cpu_backend(2)->description() == backends.front()->description());
}

TEST_CASE("any number of threads gives the same bits") {
  const EdgeList edges = hub_edges(1500, 2200, 1);
  for (const Aggregator& aggregator : aggregators()) {
    const TrainingTrace alone = train_briefly(*make_cpu_backend(1), aggregator.name, edges, 32, 2);
    for (const int threads : {2, 3}) {
      const TrainingTrace shared = train_briefly(*make_cpu_backend(threads), aggregator.name, edges, 32, 2);
      CHECK_NOTHROW(expect_same_bits(aggregator.name, alone.weights, shared.weights));
    }
  }
}

namespace {

bool runs_each_task_once(const cpu::Threads& threads, int64_t tasks) {
  std::vector<int> runs(tasks);
  threads.for_each(tasks, [&](int64_t task) { ++runs[task]; });
  return runs == std::vector<int>(tasks, 1);
}

}  // namespace

TEST_CASE("each task runs once, whoever else is calling") {
  const cpu::Threads threads(3, nullptr);
  std::atomic<int> wrong = 0;
  const auto call = [&] {
    for (int64_t tasks = 0; tasks < 300; ++tasks) wrong += runs_each_task_once(threads, tasks) ? 0 : 1;
  };
  std::thread other(call);
  call();
  other.join();
  CHECK(wrong == 0);
}

TEST_CASE("a task's exception reaches the caller, and the team works on") {
  const cpu::Threads threads(2, nullptr);
  const auto refuse_last = [](int64_t task) {
    if (task == 99) fail("task", "refused");
  };
  CHECK_THROWS_WITH(threads.for_each(100, refuse_last), "task: refused");
  CHECK(runs_each_task_once(threads, 100));
}

TEST_CASE("a child of fork() can use and destroy its parent's team") {
  std::optional<cpu::Threads> threads(std::in_place, 2, nullptr);
  REQUIRE(runs_each_task_once(*threads, 100));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool right = runs_each_task_once(*threads, 100);
    threads.reset();
    _exit(right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("a host program's team takes the tasks") {
  static int asked = 0;
  const cpu::Threads threads(3, [](void (*work)(void*), void* data, unsigned count, unsigned) {
    asked = static_cast<int>(count);
    std::thread other(work, data);  // A runtime may give fewer than were asked for.
    work(data);
    other.join();
  });
  CHECK(runs_each_task_once(threads, 100));
  CHECK(asked == 3);
}

TEST_CASE("a bfloat16 product is the float32 product of rounded factors") {
  const auto backend = make_cpu_backend(2);
  const auto rounded = [&](Input input) {
    for (float& value : input.values) {
      int exponent = 0;
      const float fraction = std::frexp(value, &exponent);
      if (backend->has(Precision::kBfloat16))
        value = std::ldexp(std::nearbyint(fraction * 256) / 256, exponent);
    }
    return input;
  };
  Random random(1);
  for (const auto& [rows, in, out] : {std::array<int64_t, 3>{1, 1, 1}, {7, 33, 70}, {301, 270, 17}}) {
    const std::vector<Input> inputs = {normal_input(random, rows, in), normal_input(random, out, in),
                                       normal_input(random, rows, out)};
    const auto results = [&](bool bfloat16, const std::vector<Input>& of) {
      const ProductPrecision precision(bfloat16 ? Precision::kBfloat16 : Precision::kFloat32);
      const Tensor x = of[0].on(*backend).require_gradient();
      const Tensor weight = of[1].on(*backend).require_gradient();
      Tape tape;
      const Tensor y = linear(x, weight);
      tape.backward(y, of[2].on(*backend));
      return std::array{y.to_host(), x.gradient().take().to_host(), weight.gradient().take().to_host()};
    };
    const auto actual = results(true, inputs);
    const auto expected = results(false, {rounded(inputs[0]), rounded(inputs[1]), rounded(inputs[2])});
    for (size_t i = 0; i < actual.size(); ++i)
      CHECK_NOTHROW(expect_close("product", actual[i], {expected[i].begin(), expected[i].end()}, 2e-6));
  }
}

TEST_CASE("running out of memory names the size and what to reduce") {
  MemoryPool pool({.allocate = [](size_t) { return nullptr; }, .free = [](void*) {}});
  CHECK_THROWS_WITH(
      pool.acquire(size_t{3} << 20),
      "out of memory: 3 MiB more were needed, with 0 MiB in use; reduce --dim, --layers or --batch-size");
}

}  // namespace napgnn::test
