#pragma once

#include "cuda/cuda_backend.hpp"

namespace napgnn::gpu {

/// Sorts keys below `limit`, keeping equal ones in order. `order` gets the place that each came from. It is
/// defined for int32_t and uint64_t, in adjacency.cu.
template <class Key>
void sort_keys(CudaBackend& backend, const Key* keys, int64_t count, uint64_t limit, Key* sorted,
               int64_t* order);

}  // namespace napgnn::gpu
