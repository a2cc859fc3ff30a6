#pragma once

#include "core/view.hpp"

namespace napgnn::cpu {

/// The right factor of a product, in the order in which the kernel reads it.
struct Packed {
  float* data = nullptr;
  int64_t depth = 0, cols = 0;
  bool bfloat16 = false;  ///< Each word then holds two neighboring depths.

  /// The floats that `data` must have room for.
  int64_t size() const { return (depth + 1) * (cols + 16); }
};

/// Matrix products on one thread. A row of the result depends on its own row of the left factor alone, and
/// not on the rows beside it.
struct ProductKernels {
  int64_t panel_cols;  ///< pack() takes runs of columns that start at a multiple of it.
  bool has_bfloat16;

  /// Packs the columns [first, first + count) of `b`, or of its transpose.
  void (*pack)(ConstView b, bool transposed, int64_t first, int64_t count, const Packed& into);

  /// out = addend + op(a) b. `addend` may be absent, `out` itself, or one row with a stride of 0.
  /// `upcoming`, if present, is contiguous rows that the caller reads next, and is fetched meanwhile.
  void (*multiply)(ConstView a, bool transpose_a, const Packed& b, ConstView addend, View out,
                   ConstView upcoming);
};

ProductKernels best_product_kernels();

}  // namespace napgnn::cpu
