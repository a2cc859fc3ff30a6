#include "cpu/cpu.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <set>
#include <thread>

#include "cpu/cpu_backend.hpp"
#include "cpu/threads.hpp"
#include "nn/aggregators.hpp"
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

namespace {

Input in_bfloat16(Input input) {
  for (float& value : input.values) {
    int exponent = 0;
    const float fraction = std::frexp(value, &exponent);
    value = std::ldexp(std::nearbyint(fraction * 256) / 256, exponent);
  }
  return input;
}

/// TileUnit's contract as a loop, so that the code around AMX is tested on any processor.
void multiply_plainly(const float* a, const float* b, int64_t words, float* sums) {
  constexpr int64_t kSide = cpu::TileUnit::kSide;
  const auto half = [](float word, int shift) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(word) >> shift << 16);
  };
  for (int64_t i = 0; i < kSide * kSide; ++i) {
    sums[i] = 0;
    for (int64_t word = 0; word < words; ++word) {
      for (const int shift : {0, 16})
        sums[i] += half(a[i / kSide * words + word], shift) * half(b[word * kSide + i % kSide], shift);
    }
  }
}

void check_bfloat16_kernel(const cpu::ProductKernels& kernels, const cpu::TileUnit* tiles) {
  Random random(1);
  for (const auto& [rows, depth, cols] :
       {std::array<int64_t, 3>{1, 1, 1}, {7, 33, 70}, {70, 270, 17}, {32, 64, 96}}) {
    for (const int form : {0, 1, 2, 3}) {
      const bool transpose_a = form % 2 == 1;
      const bool transpose_b = form / 2 == 1;
      const Input a = normal_input(random, transpose_a ? depth : rows, transpose_a ? rows : depth);
      const Input b = normal_input(random, transpose_b ? cols : depth, transpose_b ? depth : cols);
      Input out = normal_input(random, rows, cols);
      std::vector<double> expected(out.values.begin(), out.values.end());
      const Input left = in_bfloat16(a);
      const Input right = in_bfloat16(b);
      for (int64_t i = 0; i < rows * cols; ++i) {
        for (int64_t d = 0; d < depth; ++d)
          expected[i] += double{transpose_a ? left(d, i / cols) : left(i / cols, d)} *
                         (transpose_b ? right(i % cols, d) : right(d, i % cols));
      }
      cpu::Packed packed = {nullptr, depth, cols, true, tiles};
      std::vector<float> memory(packed.size(), NAN);
      packed.data = memory.data();
      for (int64_t first = 0; first < cols; first += kernels.panel_cols)
        kernels.pack({b.values.data(), b.rows, b.cols, b.cols}, transpose_b, first,
                     std::min(kernels.panel_cols, cols - first), packed);
      const View sums = {out.values.data(), rows, cols, cols};
      kernels.multiply({a.values.data(), a.rows, a.cols, a.cols}, transpose_a, packed, sums, sums, {});
      CAPTURE(rows, form);
      CHECK_NOTHROW(expect_close("product", out.values, expected, 2e-6));
    }
  }
}

}  // namespace

TEST_CASE("a bfloat16 kernel gives the float32 product of rounded factors") {
  const cpu::TileUnit plain = {[] {}, [] {}, multiply_plainly};
  for (const auto& backend : backends_under_test()) {
    const cpu::ProductKernels& kernels = static_cast<cpu::CpuBackend&>(*backend).product_kernels;
    INFO(backend->description());
    if (kernels.panel_cols >= 8) check_bfloat16_kernel(kernels, &plain);  // Scalars cannot pair columns.
    if (kernels.has_bfloat16) check_bfloat16_kernel(kernels, nullptr);
    if (kernels.has_bfloat16 && cpu::find_amx() != nullptr) check_bfloat16_kernel(kernels, cpu::find_amx());
  }
}

TEST_CASE("bfloat16 leaves a layer as it was if its numbers are rounded already") {
  const auto backend = make_cpu_backend(2);
  Random random(1);
  for (const auto& [rows, in, out] : {std::array<int64_t, 3>{1, 1, 1}, {7, 33, 70}, {301, 270, 17}}) {
    const std::vector<Input> inputs = {normal_input(random, rows, in), normal_input(random, out, in),
                                       normal_input(random, rows, out)};
    const auto results = [&](Precision precision) {
      const ProductPrecision products(precision);
      const Tensor x = in_bfloat16(inputs[0]).on(*backend).require_gradient();
      const Tensor weight = in_bfloat16(inputs[1]).on(*backend).require_gradient();
      Tape tape;
      const Tensor y = linear(x, weight);
      tape.backward(y, in_bfloat16(inputs[2]).on(*backend));
      return std::array{y.to_host(), x.gradient().take().to_host(), weight.gradient().take().to_host()};
    };
    const auto actual = results(Precision::kBfloat16);
    const auto expected = results(Precision::kFloat32);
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
