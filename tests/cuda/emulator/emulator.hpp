#pragma once

// Runs CUDA sources on the host, for tests. The headers beside this one stand in for the toolkit's. They hold
// only what the back end uses, and refuse at least what the real calls refuse. This one is for the tests.

#include <cstddef>
#include <cstdint>

namespace emulator {

/// GPU n runs a grid's blocks, and a block's threads, in order n. A thread goes on until it has to wait for
/// another, and then the earliest that can run does, so a missing barrier shows in one order or another.
enum class Order { kAscending, kDescending, kShuffled };
inline constexpr int kGpus = 3;

/// What the program finds when it looks for a GPU.
struct Machine {
  int driver_version = 13000;  ///< 0 for none.
  int gpus = kGpus;
  int major = 8;  ///< Of the compute capability.
  bool has_cublas = true;
  bool has_code_for_gpu = true;
  bool computes = true;                   ///< Otherwise work is only counted, which is quick at any size.
  size_t memory_bytes = size_t{1} << 30;  ///< Of each GPU. At most this default.
};

Machine& machine();

/// Puts the emulator on another machine, until the end of the scope.
struct OnMachine {
  explicit OnMachine(const Machine& other) { machine() = other; }
  ~OnMachine() { machine() = {}; }
};

/// How many calls so far may block the host on a real GPU: synchronising, allocating and freeing, and copying
/// from or to pageable memory.
int64_t host_waits();

/// What was asked of all GPUs so far.
struct Counts {
  int64_t launches =
      0;  ///< Kernels, copies and fills. A call of cuBLAS, CUB or Thrust counts as one, as does a graph.
  int64_t bytes_up = 0, bytes_down = 0;
  int64_t waits = 0;  ///< As host_waits().
  int64_t graphs_made = 0;

  Counts operator-(const Counts& before) const {
    return {launches - before.launches, bytes_up - before.bytes_up, bytes_down - before.bytes_down,
            waits - before.waits, graphs_made - before.graphs_made};
  }
};

Counts counts();

}  // namespace emulator
