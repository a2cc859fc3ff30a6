#pragma once

// What the emulator's own files share.

#include <map>
#include <stdexcept>

#include "cuda_runtime.h"
#include "emulator.hpp"

namespace emulator {

inline constexpr int kMostThreads = 1024;  ///< In a block.

/// What fault() throws.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `thread` for every thread of the grid, and throws the first Fault.
void run_grid(dim3 grid, dim3 block, Order order, const std::function<void()>& thread);

/// One GPU's memory. Touching it while it is closed is a segmentation fault, as it is on a real host.
class DeviceMemory {
 public:
  DeviceMemory();

  /// Aligned as cudaMalloc aligns, with every bit set. Null if there is no room.
  void* allocate(size_t bytes);
  /// False if it was not allocated.
  bool free(void* data);
  bool holds(const void* data, size_t bytes) const;
  bool overlaps(const void* data) const;
  void set_open(bool open) const;

 private:
  char* start_;
  size_t reach_ = 0;  // Nothing past it was ever allocated.
  size_t used_ = 0;
  std::map<const char*, size_t> allocations_;
};

/// Whether a range lies within one of `ranges`, which maps starts to sizes.
bool within(const std::map<const char*, size_t>& ranges, const void* data, size_t bytes);

int current_device();

}  // namespace emulator
