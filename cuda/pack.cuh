#pragma once

// Neighboring floats that one thread holds, and moves with one instruction.

#include "cuda/platform.hpp"
#include "cuda/shapes.hpp"

namespace napgnn::gpu {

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
NAPGNN_DEVICE Pack<kSize> operator-(const Pack<kSize>& a, const Pack<kSize>& b) {
  return make_pack<kSize>([&](int i) { return a.at[i] - b.at[i]; });
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> operator*(const Pack<kSize>& a, float factor) {
  return make_pack<kSize>([&](int i) { return a.at[i] * factor; });
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> operator*(const Pack<kSize>& a, const Pack<kSize>& b) {
  return make_pack<kSize>([&](int i) { return a.at[i] * b.at[i]; });
}

/// sum += factor * pack
template <int kSize>
NAPGNN_DEVICE void add_scaled(Pack<kSize>& sum, float factor, const Pack<kSize>& pack) {
#pragma unroll
  for (int i = 0; i < kSize; ++i) sum.at[i] = fmaf(factor, pack.at[i], sum.at[i]);
}

/// For a row that may end within the pack: only `count` floats are touched, and the others read as 0.
template <int kSize>
NAPGNN_DEVICE Pack<kSize> load(const float* from, int count) {
  if (count >= kSize) return load<kSize>(from);
  return make_pack<kSize>([&](int i) { return i < count ? from[i] : 0.F; });
}

template <int kSize>
NAPGNN_DEVICE void store(const Pack<kSize>& pack, float* to, int count) {
  if (count >= kSize) return store(pack, to);
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    if (i < count) to[i] = pack.at[i];
  }
}

template <int kSize>
NAPGNN_DEVICE float dot(const Pack<kSize>& a, const Pack<kSize>& b) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kSize; ++i) sum = fmaf(a.at[i], b.at[i], sum);
  return sum;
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
