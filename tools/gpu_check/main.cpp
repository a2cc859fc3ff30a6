// The program behind tools/gpu-check. It uses the first GPU; CUDA_VISIBLE_DEVICES chooses another.

#include <algorithm>
#include <iostream>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "cuda/blas_functions.hpp"
#include "cuda/cuda.hpp"
#include "cuda/cuda_backend.hpp"
#include "datasets/generators/toy.hpp"
#include "gpu_check/peers.hpp"
#include "suite/gpu_checks.hpp"
#include "suite/step_timings.hpp"

namespace napgnn::test {
namespace {

using Words = std::vector<std::string>;

enum Status { kPassed, kFailed, kWrongCall, kNoGpu };

constexpr const char* kUsage =
    "usage: gpu_check check [NAME...]   the checks; those that are named run at small sizes\n"
    "       gpu_check time FOLDER       the timings; FOLDER gets the cases for pyg_peer.py\n"
    "       gpu_check steps FOLDER GRAPH...   whole steps, for pyg_steps.py; a GRAPH is small, dense, medium "
    "or large\n"
    "       gpu_check libraries         loads cuBLAS and cuSPARSE, which needs no GPU";

CheckSizes sizes_for(const cudaDeviceProp& gpu) {
  constexpr size_t kRoomForLongOffsets = size_t{12} << 30;
  const bool roomy = gpu.totalGlobalMem >= kRoomForLongOffsets;
  if (!roomy) std::cout << "note: offsets past 32 bits are not checked, which takes a GPU with 12 GiB\n";
  return {.hubs = 5 * int64_t{gpu.multiProcessorCount},
          .sorted_edges = 3'000'000,
          .message_rows = (roomy ? 1 << 24 : 1 << 20) + 256,
          .training_nodes = 20'000,
          .product_side = 2048,
          .scored_rows = 3000};
}

Status run_checks(gpu::CudaBackend& backend, const Words& names) {
  Suite checks = operation_suite();
  for (const SuiteCheck& check :
       kernel_checks(names.empty() ? sizes_for(backend.stream.properties()) : CheckSizes()))
    checks.push_back(check);
  if (!names.empty()) {
    std::erase_if(checks, [&](const SuiteCheck& check) {
      return std::count(names.begin(), names.end(), check.name) == 0;
    });
    if (checks.size() != names.size()) fail_usage("not every name is that of a check");
  }
  if (names.empty()) {
    checks.push_back({"CUDA graphs",
                      [](Backend& plain) { check_replay(plain, *make_cuda_backend(0, {}, true), 20'000); }});
  }
  int failures = 0;
  for (const SuiteCheck& check : checks) {
    try {
      check.run(backend);
      backend.synchronize();
      std::cout << "ok      " << check.name << std::endl;
    } catch (const std::exception& error) {
      std::cout << "FAILED  " << check.name << ": " << error.what() << std::endl;
      ++failures;
    }
  }
  return failures == 0 ? kPassed : kFailed;
}

/// As training sees it: symmetric, with self loops.
EdgeList benchmark_graph() {
  const Dataset data = power_law_graph();
  EdgeList edges = {"toy:power-law", data.num_nodes(), data.num_nodes(), data.src, data.dst};
  edges.src.insert(edges.src.end(), data.dst.begin(), data.dst.end());
  edges.dst.insert(edges.dst.end(), data.src.begin(), data.src.end());
  for (int32_t node = 0; node < data.num_nodes(); ++node) {
    edges.src.push_back(node);
    edges.dst.push_back(node);
  }
  return sorted_by_receiver(edges);
}

double peak_bytes_per_second(const gpu::DeviceStream& stream) {
  int kilohertz = 0;
  int bits = 0;
  stream.check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0), "cudaDeviceGetAttribute");
  stream.check(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0), "cudaDeviceGetAttribute");
  return 2 * 1e3 * kilohertz * bits / 8;  // Data moves on both edges of the clock.
}

Status run_timings(gpu::CudaBackend& backend, const std::filesystem::path& folder) {
  const TimingSetup setup = {.peak_bytes_per_second = peak_bytes_per_second(backend.stream),
                             .of_neighbors = {"cuSPARSE, its fastest algorithm", prepare_sparse_sum},
                             .of_segments = {"cub::DeviceSegmentedReduce", prepare_segmented_sum}};
  std::cout << "peak memory bandwidth: " << setup.peak_bytes_per_second / 1e9 << " GB/s\n";
  time_kernels(backend, benchmark_graph(), setup, folder / "power-law", std::cout);
  // The first fits in a GPU's cache. This one does not.
  EdgeList large = sorted_by_receiver(random_edges(100'000, 100'000, 2'000'000, 1));
  large.name = "uniform";
  time_kernels(backend, large, setup, folder / "uniform", std::cout);
  return kPassed;
}

Status run_steps(Backend& backend, const std::filesystem::path& folder, const Words& graphs) {
  struct Size {
    std::string name;
    int64_t nodes, pairs;
  };
  // The second has the size of tolokers, and the third that of ogbn-arxiv.
  const std::vector<Size> sizes = {{"small", 2'400, 32'888},
                                   {"dense", 11'758, 519'000},
                                   {"medium", 169'343, 1'166'243},
                                   {"large", 1'000'000, 10'000'000}};
  const std::shared_ptr<Backend> replaying = make_cuda_backend(0, {}, true);
  for (const std::string& name : graphs) {
    const Size& size = find_named(sizes, "graph", name);
    time_steps(backend, *replaying, power_law_edges(size.nodes, size.pairs), 128, 1, folder / name,
               std::cout);
  }
  return kPassed;
}

Status load_libraries() {
  const gpu::BlasFunctions blas;
  std::cout << "cuBLAS has every function that is used\n";
  try {
    load_cusparse();
    std::cout << "cuSPARSE has every function that is used\n";
  } catch (const Error& error) {
    std::cout << "cuSPARSE will not be timed: " << error.what() << '\n';
  }
  return kPassed;
}

Status run(const Words& words) {
  if (words == Words{"libraries"}) return load_libraries();
  const bool times = words.size() == 2 && words[0] == "time";
  const bool steps = words.size() > 2 && words[0] == "steps";
  if (!times && !steps && (words.empty() || words[0] != "check")) fail_usage(kUsage);
  std::shared_ptr<Backend> opened;
  try {
    opened = make_cuda_backend();
  } catch (const Error& error) {
    std::cerr << "error: there is no GPU to check (" << error.what() << ")\n";
    return kNoGpu;
  }
  auto& backend = static_cast<gpu::CudaBackend&>(*opened);
  std::cout << backend.description() << std::endl;
  if (steps) return run_steps(backend, words[1], {words.begin() + 2, words.end()});
  return times ? run_timings(backend, words[1]) : run_checks(backend, {words.begin() + 1, words.end()});
}

}  // namespace
}  // namespace napgnn::test

int main(int argc, char** argv) {
  try {
    return napgnn::test::run({argv + 1, argv + argc});
  } catch (const napgnn::UsageError& error) {
    std::cerr << error.what() << '\n';
    return napgnn::test::kWrongCall;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return napgnn::test::kFailed;
  }
}
