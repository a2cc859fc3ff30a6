#include "cpu/simd/product_kernels.hpp"

#include <algorithm>

#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/product_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/packing-inl.hpp"
#include "cpu/simd/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

// A block of the result stays in registers: 6 x 4 vectors where there are 32, and 6 x 2 where there are 16.
constexpr bool kHasAvx512 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;
constexpr int kPanelVectors = kHasAvx512 || HWY_ARCH_ARM ? 4 : 2;
constexpr int64_t kPanelCols = kPanelVectors * kLanes;
/// A panel this deep stays in L1 while the rows pass it.
constexpr int64_t kBlockDepth = 128;

int64_t words_of(const Packed& b) { return b.bfloat16 ? (b.depth + 1) / 2 : b.depth; }
int64_t vectors_at(const Packed& b, int64_t column) {
  return (std::min(kPanelCols, b.cols - column) + kLanes - 1) / kLanes;
}

void pack(ConstView b, bool transposed, int64_t first, int64_t count, const Packed& into) {
  if (into.tiles != nullptr) return pack_tiles(b, transposed, first, count, into);
  for (int64_t column = first; column < first + count; column += kPanelCols) {
    const int64_t cols = std::min(kPanelCols, into.cols - column);
    const int64_t width = vectors_at(into, column) * kLanes;
    const ConstView part = transposed ? b.row_range(column, cols) : b.column_range(column, cols);
    const View panel = {into.data + column * words_of(into), words_of(into), width, width};
    if (!into.bfloat16) {
      fill_panel(part, transposed, panel);
      continue;
    }
    thread_local ThreadScratch memory;
    const View plain = {memory.floats(into.depth * width), into.depth, width, width};
    fill_panel(part, transposed, plain);
    pair_rows(plain, panel);
  }
}

template <bool kBfloat16>
HWY_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (kBfloat16) {  // Highway 1.0 has no target with this instruction.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
#endif
  return hn::MulAdd(a, b, sum);
}

template <class Lanes>
HWY_INLINE void store_sum(Lanes lanes, Vec sum, const float* addend, float* out) {
  lanes.store(addend != nullptr ? sum + lanes.load(addend) : sum, out);
}

/// Brings memory into L2 a little at a time, while the arithmetic hides the wait.
struct Prefetcher {
  const char *next, *end;
  int64_t bytes_a_turn;

  HWY_INLINE void take_turn() {
    for (const char* const stop = next + std::min(bytes_a_turn, end - next); next < stop; next += 64)
      __builtin_prefetch(next, 0, 2);
  }
};

/// One panel, to one block's depth. Element (r, i) of the left factor is a[r * row_step + i * depth_step].
struct Strip {
  const float* a;
  int64_t row_step, depth_step;
  const float* panel;
  int64_t depth;
  ConstView addend;
  View out;
};

/// The rows from `first`, of which there may be fewer than kRows: the last one then stands in for the rest.
template <int kRows, int kVectors, bool kBfloat16>
HWY_INLINE void multiply_block(const Strip& strip, int64_t first) {
  const int64_t rows = std::min<int64_t>(kRows, strip.out.rows - first);
  int64_t offsets[kRows];
  Vec sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
    offsets[r] = std::min<int64_t>(r, rows - 1) * strip.row_step;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[r][v] = zero();
  }
  const float* a = strip.a + first * strip.row_step;
  const float* const end = strip.panel + strip.depth * kVectors * kLanes;
  for (const float* b = strip.panel; b != end; b += kVectors * kLanes, a += strip.depth_step) {
    Vec right[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) right[v] = Whole{}.load(b + v * kLanes);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vec left = splat(a[offsets[r]]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[r][v] = multiply_add<kBfloat16>(left, right[v], sums[r][v]);
    }
  }
  const ConstView addend = strip.addend.row_range(first, rows);  // Copies, which no store can alias.
  const View out = strip.out.row_range(first, rows);
  const Tail tail = {out.cols - (kVectors - 1) * kLanes};
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      if (r >= rows) continue;
      const float* const from = addend ? addend.row(r) + v * kLanes : nullptr;
      if (v + 1 < kVectors || tail.count == kLanes) {
        store_sum(Whole{}, sums[r][v], from, out.row(r) + v * kLanes);
      } else {
        store_sum(tail, sums[r][v], from, out.row(r) + v * kLanes);
      }
    }
  }
}

template <int kVectors, bool kBfloat16>
HWY_NOINLINE void multiply_strip(const Strip& strip, Prefetcher& prefetcher) {
  if constexpr (kVectors > 1) {
    if (strip.out.cols <= (kVectors - 1) * kLanes)
      return multiply_strip<kVectors - 1, kBfloat16>(strip, prefetcher);
  }
  constexpr int kRows = kVectors == kPanelVectors ? 6 : 8;
  int64_t row = 0;
  for (; row + 2 < strip.out.rows; row += kRows) {
    prefetcher.take_turn();
    multiply_block<kRows, kVectors, kBfloat16>(strip, row);
  }
  if (row < strip.out.rows) multiply_block<2, kVectors, kBfloat16>(strip, row);
}

void multiply(ConstView a, bool transpose_a, const Packed& b, ConstView addend, View out,
              ConstView upcoming) {
  if (b.tiles != nullptr) return multiply_on_tiles(a, transpose_a, b, addend, out);
  const int64_t words = words_of(b);
  if (b.bfloat16) {
    thread_local ThreadScratch memory;
    const int64_t stride = (transpose_a ? a.cols : words) / kLanes * kLanes + kLanes;
    const int64_t rows = transpose_a ? words : a.rows;
    const View pairs = {memory.floats(rows * stride), rows, stride, stride};
    (transpose_a ? pair_rows : pair_columns)(a, pairs);
    a = pairs;
  }
  constexpr int64_t kMostBytesATurn = 4096;
  const int64_t bytes = upcoming ? upcoming.rows * upcoming.stride * static_cast<int64_t>(sizeof(float)) : 0;
  const int64_t turns = 1 + out.rows / 8 * ((out.cols + kPanelCols - 1) / kPanelCols) *
                                ((words + kBlockDepth - 1) / kBlockDepth);
  const auto* const first = reinterpret_cast<const char*>(upcoming.data);
  Prefetcher prefetcher = {first, first + bytes, std::min(kMostBytesATurn, bytes / turns)};
  const int64_t depth_step = transpose_a ? a.stride : 1;
  for (int64_t column = 0; column < out.cols; column += kPanelCols) {
    const int64_t cols = std::min(kPanelCols, out.cols - column);
    const View part = out.column_range(column, cols);
    // Each block is summed from 0, which also keeps the rounding of a long sum small.
    for (int64_t start = 0; start == 0 || start < words; start += kBlockDepth) {
      const Strip strip = {a.data + start * depth_step,
                           transpose_a ? 1 : a.stride,
                           depth_step,
                           b.data + column * words + start * vectors_at(b, column) * kLanes,
                           std::min(kBlockDepth, words - start),
                           start == 0 ? addend.column_range(column, cols) : ConstView(part),
                           part};
      if constexpr (kHasAvx512) {
        if (b.bfloat16) {
          multiply_strip<kPanelVectors, kHasAvx512>(strip, prefetcher);
          continue;
        }
      }
      multiply_strip<kPanelVectors, false>(strip, prefetcher);
    }
  }
}

ProductKernels product_kernels() {
#if HWY_ARCH_X86
  return {kPanelCols, kHasAvx512 && __builtin_cpu_supports("avx512bf16"), __builtin_cpu_is("amd") != 0, pack,
          multiply};
#else
  return {kPanelCols, false, false, pack, multiply};
#endif
}

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(product_kernels);
ProductKernels best_product_kernels() { return HWY_DYNAMIC_DISPATCH(product_kernels)(); }

}  // namespace napgnn::cpu
#endif
