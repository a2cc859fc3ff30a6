#pragma once

// All that differs between a GPU and the tests' emulator, whose cuda_runtime.h defines NAPGNN_EMULATED_CUDA.

#include <cuda_runtime.h>

#define NAPGNN_DEVICE __device__ __forceinline__

namespace napgnn::gpu {

#ifdef NAPGNN_EMULATED_CUDA
#define NAPGNN_IN_PLACE
inline constexpr bool kEmulated = true;
using emulator::shared;
#else
/// Lets a kernel refer to a part of its argument that it finds at run time, with no copy for each thread.
#define NAPGNN_IN_PLACE __grid_constant__
inline constexpr bool kEmulated = false;

#ifdef __CUDACC__
/// The block's one T in shared memory, uninitialised. Two uses need two types.
template <class T>
NAPGNN_DEVICE T& shared() {
  __shared__ T storage;
  return storage;
}
#endif
#endif

}  // namespace napgnn::gpu
