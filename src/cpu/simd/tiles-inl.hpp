// Products on a TileUnit. Highway includes this once for each target.
#if defined(NAPGNN_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAPGNN_TILES_INL
#undef NAPGNN_TILES_INL
#else
#define NAPGNN_TILES_INL
#endif

#include "cpu/scratch.hpp"
#include "cpu/simd/packing-inl.hpp"
#include "cpu/simd/product_kernels.hpp"
#include "cpu/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {

// A factor is cut into blocks of TileUnit::kSide rows or columns. Its depth is padded with zeros. Its last
// block is padded with anything, since that reaches only sums which are not stored.

inline int64_t tile_words(int64_t depth) {
  return (depth + 2 * TileUnit::kWords - 1) / (2 * TileUnit::kWords) * TileUnit::kWords;
}

/// Packs the blocks that start among the columns [first, first + count).
inline void pack_tiles(ConstView b, bool transposed, int64_t first, int64_t count, const Packed& into) {
  constexpr int64_t kSide = TileUnit::kSide;
  thread_local ThreadScratch memory;
  const int64_t words = tile_words(into.depth);
  for (int64_t column = (first + kSide - 1) / kSide * kSide; column < first + count; column += kSide) {
    const int64_t cols = std::min(kSide, into.cols - column);
    const View block = {into.data + column * words, words, kSide, kSide};
    if (transposed) {
      const View plain = {memory.floats(into.depth * kSide), into.depth, kSide, kSide};
      fill_panel(b.row_range(column, cols), true, plain);
      pair_rows(plain, block);
    } else {
      pair_rows(b.column_range(column, cols), block);
    }
    std::fill(block.row((into.depth + 1) / 2), block.row(words), 0.F);
  }
}

inline void multiply_on_tiles(ConstView a, bool transpose_a, const Packed& b, ConstView addend, View out) {
  constexpr int64_t kSide = TileUnit::kSide;
  const int64_t words = tile_words(b.depth);
  const int64_t used_words = (b.depth + 1) / 2;
  thread_local ThreadScratch memory;
  float* const sums = memory.floats(kSide * (kSide + 2 * words));
  const View left = {sums + kSide * kSide, kSide, words, words};
  b.tiles->begin();
  for (int64_t first = 0; first < out.rows; first += kSide) {
    const int64_t rows = std::min(kSide, out.rows - first);
    if (transpose_a) {
      const View pairs = {left.row(kSide), used_words, rows, kSide};
      pair_rows(a.column_range(first, rows), pairs);
      fill_panel(pairs, true, left);
    } else {
      pair_columns(a.row_range(first, rows), left);
    }
    for (int64_t row = 0; row < rows; ++row) std::fill(left.row(row) + used_words, left.row(row + 1), 0.F);
    for (int64_t column = 0; column < out.cols; column += kSide) {
      b.tiles->multiply(left.data, b.data + column * words, words, sums);
      for (int64_t row = 0; row < rows; ++row) {
        const float* const from = addend ? addend.row(first + row) + column : nullptr;
        float* const to = out.row(first + row) + column;
        for_each_vector(std::min(kSide, out.cols - column), [=](auto lanes, int64_t c) HWY_ATTR {
          const Vec sum = Whole{}.load(sums + row * kSide + c);
          lanes.store(from != nullptr ? sum + lanes.load(from + c) : sum, to + c);
        });
      }
    }
  }
  b.tiles->end();
}

}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
