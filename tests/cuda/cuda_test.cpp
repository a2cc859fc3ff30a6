// The CUDA back end under the emulator, beyond the operation suite.

#include "cuda/cuda.hpp"

#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "core/names.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda_backend.hpp"
#include "devices/devices.hpp"
#include "emulator.hpp"
#include "model_file/weights.hpp"
#include "nn/adam.hpp"
#include "ops/attention.hpp"
#include "ops/backends.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/gpu_checks.hpp"
#include "suite/gpu_timings.hpp"
#include "suite/step_timings.hpp"
#include "suite/training.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "sweep/runner.hpp"
#include "tasks/graph/evaluation.hpp"
#include "tasks/graph/task.hpp"
#include "tasks/links/task.hpp"
#include "train/metrics.hpp"
#include "train/samples.hpp"

namespace napgnn::test {

std::vector<std::shared_ptr<Backend>> backends_under_test() {
  std::vector<std::shared_ptr<Backend>> backends(emulator::kGpus);
  for (int gpu = 0; gpu < emulator::kGpus; ++gpu) backends[gpu] = make_cuda_backend(gpu);
  return backends;
}

namespace {

using emulator::OnMachine;

std::vector<double> widen(const std::vector<float>& values) { return {values.begin(), values.end()}; }

/// As PyTorch lends them: a stream, and memory from a pool on that stream.
struct Host {
  const std::shared_ptr<Backend> owner = make_cuda_backend();
  const gpu::DeviceStream& stream = static_cast<gpu::CudaBackend&>(*owner).stream;
  std::map<void*, MemoryPool::Block> lent;

  std::shared_ptr<Backend> lend() {
    const auto allocate = [this](size_t bytes) {
      const MemoryPool::Block block = owner->memory().acquire(bytes);
      return lent.emplace(block.data, block).first->first;
    };
    const auto free = [this](void* data) { owner->memory().release(lent.extract(data).mapped()); };
    return make_cuda_backend(0, Lender{stream.get(), {.allocate = allocate, .free = free, .pools = true}});
  }
};

Options small_model() {
  return {{"dim", "8"}, {"layers", "1"}, {"heads", "2"}, {"batch_size", "6"}, {"clip", "1"}};
}

}  // namespace

TEST_CASE("the checks that are special to the kernels") {
  const auto backends = backends_under_test();
  for (const SuiteCheck& check : kernel_checks({})) {
    SECTION(check.name) {
      for (const auto& backend : backends) {
        INFO(backend->description());
        CHECK_NOTHROW(check.run(*backend));
        if (check.name == "same bits twice") break;  // The next case compares the orders.
      }
    }
  }
}

TEST_CASE("each model follows the CPU's loss, with the same bits in every order of the threads") {
  const EdgeList edges = hub_edges(20, 140, 1);
  const auto backends = backends_under_test();
  for (const Aggregator& aggregator : aggregators()) {
    INFO(aggregator.name);
    // At this rate ZeroS's loss leaps in the fourth step, and from there even the CPU's vector targets part
    // ways.
    const int steps = aggregator.name == "zeros" ? 3 : 5;
    const TrainingTrace cpu = train_briefly(*make_cpu_backend(1), aggregator.name, edges, 8, steps);
    const TrainingTrace first = train_briefly(*backends[0], aggregator.name, edges, 8, steps);
    CHECK_NOTHROW(expect_close("losses", first.losses, widen(cpu.losses), 2e-5));
    for (size_t i = 1; i < backends.size(); ++i) {
      CHECK_NOTHROW(expect_same_bits(backends[i]->description(), first.weights,
                                     train_briefly(*backends[i], aggregator.name, edges, 8, steps).weights));
    }
  }
}

TEST_CASE("a back end on a host's stream works there, and leaves the stream to the host") {
  Host host;
  std::vector<float> result(1);
  {
    const auto backend = host.lend();
    const Tensor x = Tensor::filled(*backend, 1, 1, 7);
    host.stream.download(x.data(), sizeof(float), result.data());
    CHECK(static_cast<gpu::CudaBackend&>(*backend).stream.get() == host.stream.get());
  }
  CHECK(result[0] == 7);
  CHECK_NOTHROW(host.stream.synchronize());
}

TEST_CASE("on a host's edges, attention needs no cuBLAS, no copy, no wait and no memory of its own") {
  Host host;
  const OnMachine there({.has_cublas = false});
  const EdgeList edges = hub_edges(20, 140, 1);
  const Buffer<int32_t> ends(*host.owner, 2 * edges.size());
  host.owner->upload(edges.src.data(), edges.size() * sizeof(int32_t), ends.data());
  host.owner->upload(edges.dst.data(), edges.size() * sizeof(int32_t), ends.data() + edges.size());
  Random random(1);
  const Input input = normal_input(random, 20, 8);
  const auto gradient = [](const Graph& graph, Tensor x) {
    x.require_gradient();
    Tape tape;
    tape.backward(add(attention(graph, x, x, x, {.heads = 2}), pool(graph, Reducer::kMax, x)));
    return x.gradient().take();
  };
  const auto cpu = make_cpu_backend(1);
  const std::vector<float> expected = gradient(edges.on(*cpu), input.on(*cpu)).to_host();
  const Tensor given = input.on(*host.owner);
  for (const bool hosts_pool_has_grown : {false, true}) {
    const emulator::Counts before = emulator::counts();
    const auto backend = host.lend();
    const Tensor x(*backend, 20, 8);
    backend->scale(given.view(), nullptr, x.view());
    const Tensor d_x =
        gradient(Graph::adopted(*backend, 20, 20, edges.size(), ends.data(), ends.data() + edges.size()), x);
    const emulator::Counts used = emulator::counts() - before;
    CHECK(used.bytes_up + used.bytes_down == 0);
    CHECK((used.waits == 0) == hosts_pool_has_grown);
    CHECK(host.lent.size() == 2);
    CHECK_NOTHROW(expect_close("the gradient", d_x.to_host(), widen(expected), 2e-5));
  }
}

TEST_CASE("the host never waits within a step, the building of its batch included") {
  const OnMachine counting({.computes = false});
  const auto backend = make_cuda_backend();
  for (const std::string& aggregator : names_of(aggregators())) {
    INFO(aggregator);
    backend->synchronize();
    backend->memory().trim();
    const auto task = make_graph_task(*backend, ring_graphs(20, Level::kGraph, Answer::kClass),
                                      overlay(small_model(), {{"aggregator", aggregator}}), ignore_note);
    REQUIRE(task->steps_per_epoch() > 1);
    Adam adam(task->parameters(), {.max_norm = 1});
    const auto waits_in_epoch = [&] {
      const int64_t before = emulator::host_waits();
      for (int64_t step = 0; step < task->steps_per_epoch(); ++step) {
        task->load_batch(step);
        Tape tape;
        tape.backward(task->loss(step));
        adam.step(step + 1, 0.01);
        // A batch's edges come sorted, with no hubs. These do not.
        hub_edges(20, 140, 1).on(*backend).outgoing();
      }
      return emulator::host_waits() - before;
    };
    const int64_t while_pool_grows = waits_in_epoch() + waits_in_epoch() + waits_in_epoch();
    CHECK(while_pool_grows > 0);
    CHECK(waits_in_epoch() == 0);
  }
}

TEST_CASE("a step that is replayed is one launch, and gives the same bits") {
  const auto replaying = make_cuda_backend(0, {}, true);
  CHECK_NOTHROW(check_replay(*make_cuda_backend(), *replaying, 12));
  const auto counts_of = [&](const char* epochs) {
    const auto task =
        make_graph_task(*replaying, ring_graphs(3, Level::kNode, Answer::kClass),
                        overlay(small_model(), {{"epochs", epochs}, {"dropout", "0.1"}}), ignore_note);
    const emulator::Counts before = emulator::counts();
    train(*task, {});
    return emulator::counts() - before;
  };
  CHECK(counts_of("8").graphs_made <= 3);
}

TEST_CASE("tf32 and bfloat16 round the factors of large products, on a GPU that can") {
  const auto backend = make_cuda_backend();
  const Tensor x = Tensor::filled(*backend, 1, 1024, 1 + 0x1p-9F + 0x1p-12F);
  const Tensor ones = Tensor::filled(*backend, 1, 1024, 1);
  for (const auto& [precision, sum] : {std::pair(Precision::kFloat32, 1026.25F),
                                       {Precision::kTf32, 1026.F},
                                       {Precision::kBfloat16, 1024.F}}) {
    const ProductPrecision products(precision);
    CHECK(linear(x, ones).to_host()[0] == sum);
  }
  CHECK(TrainOptions{.tf32 = true}.precision_on(*backend) == Precision::kTf32);
  CHECK_THROWS_WITH((TrainOptions{.bfloat16 = true, .tf32 = true}.precision_on(*backend)),
                    Mentions("not both"));
  const OnMachine turing({.major = 7});
  CHECK_THROWS_WITH(TrainOptions{.tf32 = true}.precision_on(*make_cuda_backend()),
                    Mentions("--tf32 needs a GPU of sm_80"));
}

TEST_CASE("the device validates as the host does, by every metric") {
  const auto gpu = make_cuda_backend();
  const auto cpu = make_cpu_backend(1);
  Dataset three_classes = ring_graphs(30, Level::kNode, Answer::kClass);
  for (Column& column : three_classes.node_columns) {
    if (column.role != Role::kLabel) continue;
    std::vector<int32_t> codes(three_classes.num_nodes());
    for (size_t node = 0; node < codes.size(); ++node) codes[node] = static_cast<int32_t>(node % 3);
    column = Column::of_codes(column.name, Role::kLabel, {"a", "b", "c"}, std::move(codes));
  }
  int compared = 0;
  for (const Dataset& data :
       {ring_graphs(30, Level::kNode, Answer::kClass), three_classes,
        ring_graphs(30, Level::kNode, Answer::kLabels), ring_graphs(50, Level::kGraph, Answer::kNumbers)}) {
    for (const Metric& metric : metrics()) {
      const auto validate = [&](Backend& backend) {
        return make_graph_task(backend, data,
                               overlay(small_model(), {{"metric", metric.name}, {"layers", "0"}}),
                               ignore_note)
            ->validate();
      };
      Validation expected;
      try {
        expected = validate(*cpu);
      } catch (const UsageError&) {
        continue;  // It does not apply.
      }
      const Validation actual = validate(*gpu);
      CHECK_NOTHROW(expect_close(metric.name,
                                 {static_cast<float>(actual.score), static_cast<float>(actual.loss)},
                                 {expected.score, expected.loss}, 1e-5));
      ++compared;
    }
  }
  CHECK(compared == 8 + 7 + 8 + 2);
}

TEST_CASE("sampling ahead on a GPU draws the CPU's batches") {
  const Options settings = overlay(small_model(), {{"fanout", "1"}, {"epochs", "2"}});
  const auto last_loss = [&](const std::shared_ptr<Backend>& backend) {
    return train(*make_graph_task(*backend, ring_graphs(5, Level::kNode, Answer::kClass), settings,
                                  ignore_note),
                 {})
        .state.last_loss;
  };
  CHECK(std::abs(last_loss(make_cuda_backend()) / last_loss(make_cpu_backend(1)) - 1) < 1e-4);
}

TEST_CASE("links and labels of edges train and score as on the CPU") {
  const auto same = [](bool links, const Options& own) {
    const Options settings = overlay(overlay(small_model(), {{"steps", "2"}, {"batch_size", "16"}}), own);
    const auto run = [&](const std::shared_ptr<Backend>& backend) {
      return train(links ? *make_link_task(*backend, two_cliques(true), settings, ignore_note)
                         : *make_graph_task(*backend, two_cliques(false), settings, ignore_note),
                   {});
    };
    const RunResult actual = run(make_cuda_backend());
    const RunResult expected = run(make_cpu_backend(1));
    CHECK(std::abs(actual.state.last_loss / expected.state.last_loss - 1) < 1e-3);
    CHECK(std::abs(actual.scores.of[kTest].value() - expected.scores.of[kTest].value()) < 1e-6);
  };
  same(true, {{"candidates", "5"}});
  same(true, {{"decoder", "common"}, {"negatives", "drawn"}, {"fanout", "3"}});
  same(false, {});
}

TEST_CASE("a sweep on a GPU takes as many runs at once as surely fit") {
  const auto jobs_with = [](size_t bytes, const char* dim) {
    const OnMachine there({.computes = false, .memory_bytes = bytes});
    const auto backend = make_cuda_backend();
    const DataSource data = {.loaded = ring_graphs(20, Level::kGraph, Answer::kClass)};
    const TaskSource source = open_tasks(kind_of(data), {data, nullptr, true, ignore_note});
    const TempFolder folder;
    const Sweep sweep(Grid({{"aggregator", "nap,sum"}, {"seeds", "3"}, {"dim", dim}}, source.own_splits),
                      kind_of(data), source.make, *backend, folder / "sweep");
    return sweep.usual_jobs({}, *backend, 4);
  };
  CHECK(jobs_with(size_t{1} << 30, "8") == 4);
  CHECK(jobs_with(size_t{1} << 29, "256") == 1);
}

TEST_CASE("uploads pass through pinned memory that is not reused too soon") {
  const auto backend = make_cuda_backend();
  Random random(1);
  const Input values = grid_input(random, 1, gpu::DeviceStream::kStageBytes / sizeof(float) * 3 / 2 + 7);
  const Tensor tensor(*backend, 1, values.cols);
  std::vector<float> shifting = values.values;
  const auto waits_in_uploads = [&](size_t count) {
    const int64_t before = emulator::host_waits();
    for (size_t i = 0; i < count; ++i) {
      for (size_t j = 0; j < shifting.size(); j += 1000) shifting[j] += 1;
      tensor.assign(shifting);
    }
    const int64_t waits = emulator::host_waits() - before;
    CHECK((tensor.to_host() == shifting));
    return waits;
  };
  CHECK(waits_in_uploads(2) > 0);  // Pins more memory.
  CHECK(waits_in_uploads(2) == 0);
  CHECK(waits_in_uploads(gpu::DeviceStream::kMostStages * 3 / 4) > 0);  // Has to wait for the oldest.
}

TEST_CASE("a back end works from any thread, beside one on another GPU") {
  const auto backends = backends_under_test();
  const Tensor x = Tensor::filled(*backends[1], 2, 2, 3);
  Tensor::filled(*backends[2], 1, 1, 0);
  std::vector<float> product;
  std::thread([&] { product = linear(x, x).to_host(); }).join();
  CHECK(product == std::vector<float>(4, 18));
}

TEST_CASE("running out of GPU memory names the size, and the back end goes on") {
  const OnMachine small({.memory_bytes = size_t{16} << 20});
  const auto backend = make_cuda_backend();
  CHECK_THROWS_WITH(Tensor(*backend, 1 << 20, 5),
                    "out of GPU memory: 20 MiB more were needed, with 0 MiB in use; "
                    "reduce --dim, --layers or --batch-size");
  Tensor::filled(*backend, 1 << 20, 1, 0);
  CHECK_NOTHROW(Tensor(*backend, 1 << 20, 2));  // Only once the released block is given back.
  CHECK_NOTHROW(random_edges(5, 5, 20, 1).on(*backend));
}

TEST_CASE("with no GPU to use, cuda says why and auto falls back with a note") {
  const std::vector<std::pair<emulator::Machine, std::string>> causes = {
      {{.driver_version = 0}, "no NVIDIA driver is installed"},
      {{.driver_version = 12040}, "the NVIDIA driver supports CUDA 12.4, and this build needs 13.0"},
      {{.gpus = 0}, "the NVIDIA driver finds no GPU"},
      {{.has_cublas = false}, "cannot load cuBLAS: libcublas.so.13"},
      {{.has_code_for_gpu = false}, "sm_85"}};
  for (const auto& [machine, cause] : causes) {
    const OnMachine there(machine);
    CHECK_THROWS_WITH(open_device("cuda", 1, ignore_note), Mentions("cuda:0: ") && Mentions(cause));
    std::vector<std::string> notes;
    const Notify keep = [&](const std::string& note) { notes.push_back(note); };
    CHECK(open_device("cpu", 1, keep)->name() == "cpu");
    CHECK(open_device("auto", 1, keep)->name() == "cpu");
    REQUIRE(notes.size() == 1);
    CHECK_THAT(notes[0], Mentions("using the CPU") && Mentions(cause));
  }
}

TEST_CASE("devices are opened by name") {
  const Notify no_note = [](const std::string& note) { FAIL(note); };
  CHECK(open_device("auto", 1, no_note)->name() == "cuda:0");
  CHECK(open_device("cuda", 1, no_note)->name() == "cuda:0");
  CHECK(open_device("cuda:2", 1, no_note)->name() == "cuda:2");
  CHECK_THROWS_WITH(open_device("cuda:3", 1, no_note),
                    "cuda:3: no such GPU; the driver finds 3, numbered from 0");
  for (const char* name : {"cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999", "gpu", ""})
    CHECK_THROWS_AS(open_device(name, 1, no_note), UsageError);
}

TEST_CASE("the ranks of a machine take its GPUs in turn") {
  CHECK(open_device("auto", 1, ignore_note, 2)->name() == "cuda:2");
  CHECK(open_device("cuda", 1, ignore_note, 4)->name() == "cuda:1");
  CHECK(open_device("cuda:0", 1, ignore_note, 2)->name() == "cuda:0");
  const OnMachine bound({.gpus = 1});  // As Slurm's --gpus-per-task leaves it.
  CHECK(open_device("auto", 1, ignore_note, 2)->name() == "cuda:0");
}

TEST_CASE("checkpoints and models move between devices") {
  const Dataset data = ring_graphs(20, Level::kGraph, Answer::kNumbers);
  const Options settings = overlay(small_model(), {{"steps", "6"}, {"dropout", "0.1"}, {"lr", "0.01"}});
  const TempFolder folder;
  const auto run = [&](const char* device, const std::string& name, int steps_allowed) {
    RunFolder files(folder / name, RunFolder::Mode::kResume, ignore_note);
    const auto task = make_graph_task(*open_device(device, 1, ignore_note), data, settings, ignore_note);
    return train(*task, {.folder = &files, .stop_requested = [&] { return steps_allowed-- == 0; }});
  };
  const RunResult whole = run("cpu", "whole", -1);
  for (const auto& [first, second] : {std::pair("cpu", "cuda"), std::pair("cuda", "cpu")}) {
    CAPTURE(first);
    REQUIRE(run(first, first, 3).interrupted);
    const RunResult moved = run(second, first, 3);
    REQUIRE(!moved.interrupted);
    CHECK(std::abs(moved.state.last_loss / whole.state.last_loss - 1) < 1e-4);
    const Json back = evaluate_graph_model({*open_device(first, 1, ignore_note),
                                            read_model_file(folder / first),
                                            {.loaded = data},
                                            {},
                                            ignore_note});
    CHECK(std::abs(back.at("test").get<double>() / whole.scores.of[kTest].value() - 1) < 1e-4);
  }
}

TEST_CASE("gpu-check's timings run, and check a peer's result first") {
  const auto backend = make_cuda_backend();
  const EdgeList edges = sorted_by_receiver(random_edges(9, 9, 60, 1));
  const Graph graph = edges.on(*backend);
  const auto pooling = [&](Reducer reducer) {
    return SumPeer{"peer", [&, reducer](Backend&, const Csr&, ConstView in, View out) {
                     return std::vector<Work>{
                         [=, &graph] { graph.backend().pool(reducer, graph.incoming(), {in}, out, {}); }};
                   }};
  };
  const SumPeer missing = {"other", [](auto&&...) -> std::vector<Work> { throw Error("not installed"); }};
  const TempFolder folder;
  std::ostringstream report;
  time_kernels(*backend, edges, {8, 0, 1e9, pooling(Reducer::kSum), missing}, folder / "case", report);
  CHECK_THAT(report.str(), Mentions("% of peak bandwidth") && Mentions("times as fast") &&
                               Mentions("other was not timed: not installed"));
  CHECK(std::filesystem::file_size(folder / "case/d_k") == sizeof(float) * 9 * 8);
  CHECK_THROWS_WITH(
      time_kernels(*backend, edges, {8, 0, 1e9, pooling(Reducer::kMean), missing}, folder / "case", report),
      Mentions("peer against napgnn"));
  time_steps(*backend, *make_cuda_backend(0, {}, true), power_law_edges(6, 6), 4, 0, folder / "steps",
             report);
  CHECK_THAT(report.str(), Mentions("sum step, tf32") && Mentions("as a CUDA graph"));
  CHECK(std::filesystem::file_size(folder / "steps/nap/x@6") == sizeof(float) * 6 * 50);
}

}  // namespace napgnn::test
