#pragma once

#include <optional>

#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {

/// Below this many multiplications a task is not worth another thread.
inline constexpr int64_t kLeastTaskWork = int64_t{1} << 18;

/// The length of a tile when `total` is cut into a power of two of them, each at most about `longest`: such a
/// count divides evenly among most numbers of threads.
int64_t even_step(int64_t total, int64_t longest);

/// A right factor, packed once for all the tiles that it multiplies.
class PackedFactor {
 public:
  PackedFactor(CpuBackend& backend, ConstView b, bool transposed, Precision precision);

  const Packed& get() const { return packed_; }

 private:
  Packed packed_;
  std::optional<Buffer<float>> buffer_;
};

/// out = addend + the transpose of a, times b, on one thread: the gradient of a weight.
void multiply_transposed(const ProductKernels& kernels, ConstView a, ConstView b, Precision precision,
                         ConstView addend, View out, ConstView upcoming);

/// out = the sum of the rows of `partials`, in their order.
void add_up(CpuBackend& backend, ConstView partials, float* out);

}  // namespace napgnn::cpu
