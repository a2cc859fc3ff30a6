#pragma once

// What code inside a kernel can use. There is no __shared__, which could not be reset between blocks: use
// shared<T>(). There is no floating-point atomic, which would make results vary.

#include <math.h>  // NOLINT(modernize-deprecated-headers): kernels use its global names.

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
};

struct alignas(16) float4 {
  float x, y, z, w;
};

inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

inline constinit dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

inline constexpr int kWarpSize = 32;

/// Ends the kernel, whose launch then fails with this message.
[[noreturn]] void fault(const std::string& what);

using Resolve = void (*)(void* const* records, unsigned mask);

/// Waits until the lanes of `mask` have all made the same `call` with the same mask. Before any goes on,
/// `resolve` (if not null) is called once with their records, by lane.
void meet_in_warp(const char* call, unsigned mask, void* record, Resolve resolve);

/// The same for all the threads of the block, which must also come from the same line.
void meet_in_block(const char* call, unsigned line, void* record, Resolve resolve);

/// How many barriers this thread has passed.
struct Barriers {
  int of_block = 0, of_warp = 0;
};
Barriers& barriers_passed();

/// The memory for the block's object of the type that `key` stands for. A block starts with every bit set.
void* shared_memory(const void* key, size_t bytes);

template <class T>
T& shared() {
  static_assert(std::is_trivially_default_constructible_v<T>, "CUDA does not construct shared memory");
  static char key;
  return *static_cast<T*>(shared_memory(&key, sizeof(T)));
}

/// Every bit set: NaN, or -1.
template <class T>
T undefined() {
  T value;
  std::memset(static_cast<void*>(&value), 0xFF, sizeof value);
  return value;
}

enum class Shuffle { kIndex, kXor };
uint64_t shuffle(Shuffle kind, unsigned mask, uint64_t bits, int operand, int width);

template <class T>
T shuffle_number(Shuffle kind, unsigned mask, T value, int operand, int width) {
  static_assert(std::is_arithmetic_v<T>, "CUDA shuffles only numbers");
  using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
  return __builtin_bit_cast(
      T, static_cast<Bits>(shuffle(kind, mask, __builtin_bit_cast(Bits, value), operand, width)));
}

}  // namespace emulator

void __syncthreads(unsigned line = __builtin_LINE());
void __syncwarp(unsigned mask = ~0U);

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = emulator::kWarpSize) {
  return emulator::shuffle_number(emulator::Shuffle::kIndex, mask, value, lane, width);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = emulator::kWarpSize) {
  return emulator::shuffle_number(emulator::Shuffle::kXor, mask, value, lane_mask, width);
}

/// Blocks run one after another, so each sees what the earlier ones wrote.
inline void __threadfence() {}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline int atomicAdd(int* total, int amount) { return (*total += amount) - amount; }

template <class T>
requires std::is_integral_v<T> T min(T a, T b) { return b < a ? b : a; }

template <class T>
requires std::is_integral_v<T> T max(T a, T b) { return a < b ? b : a; }
