#pragma once

// Neighboring floats that one thread holds, and moves with one instruction.

#include "core/view.hpp"
#include "cuda/platform.hpp"

namespace napgnn::gpu {

inline constexpr int kWidestPack = 4;

template <int kSize>
struct Pack {
  float at[kSize];
};

/// The pack of element(0), element(1) and so on.
template <int kSize, class Element>
NAPGNN_DEVICE Pack<kSize> make_pack(const Element& element) {
  Pack<kSize> pack;
#pragma unroll
  for (int i = 0; i < kSize; ++i) pack.at[i] = element(i);
  return pack;
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> load(const float* from) {
  if constexpr (kSize == 1) {
    return {{*from}};
  } else {
    const float4 four = *reinterpret_cast<const float4*>(from);
    return {{four.x, four.y, four.z, four.w}};
  }
}

NAPGNN_DEVICE void store(const Pack<1>& pack, float* to) { *to = pack.at[0]; }

NAPGNN_DEVICE void store(const Pack<kWidestPack>& pack, float* to) {
  *reinterpret_cast<float4*>(to) = make_float4(pack.at[0], pack.at[1], pack.at[2], pack.at[3]);
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> operator+(const Pack<kSize>& a, const Pack<kSize>& b) {
  return make_pack<kSize>([&](int i) { return a.at[i] + b.at[i]; });
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> operator*(const Pack<kSize>& a, float factor) {
  return make_pack<kSize>([&](int i) { return a.at[i] * factor; });
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> operator*(const Pack<kSize>& a, const Pack<kSize>& b) {
  return make_pack<kSize>([&](int i) { return a.at[i] * b.at[i]; });
}

template <int kSize>
NAPGNN_DEVICE float dot(const Pack<kSize>& a, const Pack<kSize>& b) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kSize; ++i) sum = fmaf(a.at[i], b.at[i], sum);
  return sum;
}

inline bool packs_align(const float* data) { return reinterpret_cast<uintptr_t>(data) % sizeof(float4) == 0; }
inline bool packs_align(ConstView view) {
  return !view || (packs_align(view.data) && view.stride % kWidestPack == 0);
}

/// Whether runs of `width` columns in each of the views or arrays, if present, are made of the widest packs.
template <class... Views>
bool packs_fit(int64_t width, const Views&... views) {
  return width % kWidestPack == 0 && (packs_align(views) && ...);
}

template <int kSize>
struct PackSize {};

/// Calls body(a PackSize).
template <class Body>
void with_pack_size(bool widest, const Body& body) {
  if (widest) return body(PackSize<kWidestPack>{});
  body(PackSize<1>{});
}

}  // namespace napgnn::gpu
