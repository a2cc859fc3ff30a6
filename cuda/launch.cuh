#pragma once

// The only way that a kernel is started.

#include "cuda/shapes.hpp"
#include "cuda/stream.hpp"

/// Declares a kernel for launch(), of which `blocks` must fit a multiprocessor's registers at once: 2 allows
/// a thread 128, and 3 allows 80. Without this bound, ptxas spills registers to fit one more block.
#define NAPGNN_KERNEL_FITTING(blocks) __global__ void __launch_bounds__(::napgnn::gpu::kBlockThreads, blocks)
#define NAPGNN_KERNEL NAPGNN_KERNEL_FITTING(2)

namespace napgnn::gpu {

/// Queues `blocks` blocks of kBlockThreads threads, or nothing if that is 0. `name` is for errors.
template <class... Parameters, class... Arguments>
void launch(const Turn& turn, const char* name, void (*kernel)(Parameters...), int64_t blocks,
            const Arguments&... arguments) {
  if (blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(narrow(blocks, "blocks")));
  config.blockDim = dim3(kBlockThreads);
  config.stream = turn.handle;
  turn.stream.check(cudaLaunchKernelEx(&config, kernel, arguments...), name);
}

NAPGNN_DEVICE int64_t thread_in(int64_t block) { return block * kBlockThreads + threadIdx.x; }
NAPGNN_DEVICE int64_t thread_in_grid() { return thread_in(blockIdx.x); }

template <class Body>
NAPGNN_KERNEL for_each_kernel(int64_t count, Body body) {
  if (thread_in_grid() < count) body(thread_in_grid());
}

/// Queues body(i) for each i below `count`, a thread each. `body` is a `[=] __device__` lambda.
template <class Body>
void for_each(const Turn& turn, const char* name, int64_t count, const Body& body) {
  launch(turn, name, for_each_kernel<Body>, divide_up(count, kBlockThreads), count, body);
}

}  // namespace napgnn::gpu
