#pragma once

#include <memory>
#include <optional>

#include "backend/backend.hpp"

namespace napgnn {

inline constexpr AttentionMemory kCudaAttentionMemory = {false, 4};

/// A program that has its own use for the GPU, such as PyTorch. What it lends must outlive the back end.
struct Lender {
  void* stream;               ///< A cudaStream_t.
  MemoryPool::Source memory;  ///< A block is freed as soon as its last kernel is queued on that stream.
};

/// A back end on GPU number `index`, with its own stream and memory pool. Throws an Error that says why if
/// there is none to use: no CUDA in this build, no driver, no such GPU, too old a GPU, or no cuBLAS.
/// With a lender it has neither, and needs no cuBLAS until its first large product. With `replays_steps`,
/// each training step is launched as one CUDA graph.
std::shared_ptr<Backend> make_cuda_backend(int index = 0, const std::optional<Lender>& lender = {},
                                           bool replays_steps = false);

/// How many GPUs this process sees. 0 if it cannot use CUDA.
int count_gpus();

}  // namespace napgnn
