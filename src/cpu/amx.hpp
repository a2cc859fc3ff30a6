#pragma once

#include <cstdint>

namespace napgnn::cpu {

/// A matrix unit. Its factors are words that each hold two bfloat16 numbers of neighboring depths.
struct TileUnit {
  static constexpr int64_t kSide = 32;   ///< Of a block of the result.
  static constexpr int64_t kWords = 16;  ///< The depth is a multiple of so many.

  /// A thread's calls of multiply() lie between these two.
  void (*begin)();
  void (*end)();
  /// sums [kSide, kSide] = a [kSide, words] times b [words, kSide]. All are contiguous.
  void (*multiply)(const float* a, const float* b, int64_t words, float* sums);
};

/// Intel's AMX, or null if the processor or the system does not offer it.
const TileUnit* find_amx();

}  // namespace napgnn::cpu
