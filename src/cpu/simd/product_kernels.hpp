#pragma once

#include "backend/arguments.hpp"
#include "cpu/amx.hpp"

namespace napgnn::cpu {

/// The right factor of a product, in the order in which the kernel reads it.
struct Packed {
  float* data = nullptr;
  int64_t depth = 0, cols = 0;
  bool bfloat16 = false;            ///< Each word then holds two neighboring depths.
  const TileUnit* tiles = nullptr;  ///< With `bfloat16`: what multiplies it, if the vector units do not.

  /// The floats that `data` must have room for.
  int64_t size() const {
    return tiles != nullptr ? (depth / 2 + TileUnit::kWords) * (cols + TileUnit::kSide)
                            : (depth + 1) * (cols + 16);
  }
};

/// Matrix products on one thread. A row of the result depends on its own row of the left factor alone, and
/// not on the rows beside it.
struct ProductKernels {
  int64_t panel_cols;  ///< pack() takes runs of columns that start at a multiple of it.
  bool has_bfloat16;
  bool dot_is_quicker;  ///< Than float32's product. Only AMD's bfloat16 dot product is.

  /// A right factor with no memory yet. It is in bfloat16 only if that is allowed, and quicker.
  Packed layout(int64_t depth, int64_t cols, Precision precision) const {
    if (precision != Precision::kBfloat16 || !has_bfloat16) return {nullptr, depth, cols};
    // A unit takes whole blocks, so a narrow product would be mostly padding.
    const TileUnit* const tiles =
        depth >= TileUnit::kWords && cols >= TileUnit::kWords ? find_amx() : nullptr;
    return {nullptr, depth, cols, tiles != nullptr || dot_is_quicker, tiles};
  }

  /// Packs the columns [first, first + count) of `b`, or of its transpose.
  void (*pack)(ConstView b, bool transposed, int64_t first, int64_t count, const Packed& into);

  /// out = addend + op(a) b. `addend` may be absent, `out` itself, or one row with a stride of 0.
  /// `upcoming`, if present, is contiguous rows that the caller reads next, and is fetched meanwhile.
  void (*multiply)(ConstView a, bool transpose_a, const Packed& b, ConstView addend, View out,
                   ConstView upcoming);
};

ProductKernels best_product_kernels();

}  // namespace napgnn::cpu
