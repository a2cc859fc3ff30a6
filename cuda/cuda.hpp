#pragma once

#include <memory>
#include <optional>

#include "backend/backend.hpp"

namespace napgnn {

/// A back end on GPU number `index`, with its own stream and memory pool. Throws an Error that says why if
/// there is none to use: no CUDA in this build, no driver, no such GPU, too old a GPU, or no cuBLAS.
/// Given a caller's cudaStream_t, which must outlive it, it queues its work there, and needs no cuBLAS until
/// its first matrix product.
std::shared_ptr<Backend> make_cuda_backend(int index = 0, std::optional<void*> stream = {});

/// How many GPUs this process sees. 0 if it cannot use CUDA.
int count_gpus();

}  // namespace napgnn
