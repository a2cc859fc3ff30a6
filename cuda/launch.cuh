#pragma once

// The only way that a kernel is started.

#include <cstdint>
#include <limits>

#include "core/fail.hpp"
#include "cuda/stream.hpp"

/// Declares a kernel for launch(), of which `blocks` must fit a multiprocessor's registers at once: 2 allows
/// a thread 128, and 3 allows 80. Without this bound, ptxas spills registers to fit one more block.
#define NAPGNN_KERNEL_FITTING(blocks) __global__ void __launch_bounds__(::napgnn::gpu::kBlockThreads, blocks)
#define NAPGNN_KERNEL NAPGNN_KERNEL_FITTING(2)

namespace napgnn::gpu {

inline constexpr int kWarpThreads = 32;
/// Every block has this many, which divides the threads of a multiprocessor on each GPU that is supported.
inline constexpr int kBlockThreads = 256;

__host__ __device__ constexpr int64_t divide_up(int64_t count, int64_t step) {
  return (count + step - 1) / step;
}

/// For a count that kernels hold in 32 bits, to save registers.
inline int narrow(int64_t count, const char* what) {
  constexpr int kMost = std::numeric_limits<int>::max() - 1024;  // Leaves room for a loop's last step.
  if (count > kMost) fail("CUDA", count, " ", what, "; expected at most ", kMost);
  return static_cast<int>(count);
}

/// Queues `blocks` blocks of kBlockThreads threads, or nothing if that is 0. `name` is for errors.
template <class... Parameters, class... Arguments>
void launch(const DeviceStream& stream, const char* name, void (*kernel)(Parameters...), int64_t blocks,
            const Arguments&... arguments) {
  if (blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(narrow(blocks, "blocks")));
  config.blockDim = dim3(kBlockThreads);
  config.stream = stream.get();
  stream.check(cudaLaunchKernelEx(&config, kernel, arguments...), name);
}

NAPGNN_DEVICE int64_t thread_in_grid() { return int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; }

template <class Body>
NAPGNN_KERNEL for_each_kernel(int64_t count, Body body) {
  if (thread_in_grid() < count) body(thread_in_grid());
}

/// Queues body(i) for each i below `count`, a thread each. `body` is a `[=] __device__` lambda.
template <class Body>
void for_each(const DeviceStream& stream, const char* name, int64_t count, const Body& body) {
  launch(stream, name, for_each_kernel<Body>, divide_up(count, kBlockThreads), count, body);
}

}  // namespace napgnn::gpu
