#pragma once

#include <cstring>
#include <type_traits>

#include "backend/weightings.hpp"

namespace napgnn::cpu {

/// The steps of a weighting policy, as passes over a run of edges in an [edges, heads] array. A pass covers
/// one T of heads: the pointers are to its first head.
template <class Policy, class T>
struct HeadPasses {
  static constexpr int64_t kHeadsAtOnce = std::is_same_v<T, Float4> ? 4 : 1;

  int64_t heads;
  WeightingConstants constants;

  static T load(const float* from) {
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
  }
  static void store(T value, float* to) { std::memcpy(to, &value, sizeof(T)); }

  T merge_centers(const float* logits, int64_t count, T origin) const {
    T merged = T{} + Policy::kCenterStart;
    for (int64_t e = 0; e < count; ++e)
      merged = Policy::merge_center(merged, load(logits + e * heads) - origin);
    return merged;
  }

  /// Replaces each logit by Policy::shape() of it, and returns the sum of Policy::mass() over those.
  T shape(float* logits, int64_t count, T origin, T center) const {
    T mass{};
    for (int64_t e = 0; e < count; ++e) {
      const T shaped = Policy::shape((load(logits + e * heads) - origin) - center, constants);
      store(shaped, logits + e * heads);
      mass += Policy::mass(shaped);
    }
    return mass;
  }

  void rescale(float* shaped, int64_t count, T scale) const {
    for (int64_t e = 0; e < count; ++e) store(load(shaped + e * heads) * scale, shaped + e * heads);
  }

  T sum(const float* values, int64_t count) const {
    T total{};
    for (int64_t e = 0; e < count; ++e) total += load(values + e * heads);
    return total;
  }

  /// The sums over a row that its gradient needs. They are also its share of the gradients of gain and bias.
  struct Sums {
    T dot, sum;
  };

  Sums gradient_sums(const float* normalized, const float* d_weights, int64_t count) const {
    Sums sums{};
    for (int64_t e = 0; e < count; ++e) {
      sums.dot += load(d_weights + e * heads) * load(normalized + e * heads);
      sums.sum += load(d_weights + e * heads);
    }
    return sums;
  }

  /// Replaces the gradient of the weights by that of the logits. This is linear, so the gain can be applied
  /// to the result.
  void to_logit_gradient(const float* normalized, float* d_weights, int64_t count, Sums sums, T scale, T gain,
                         int64_t degree) const {
    const float inverse_degree = 1.F / static_cast<float>(degree);
    for (int64_t e = 0; e < count; ++e) {
      store(gain * Policy::d_logit(load(normalized + e * heads), load(d_weights + e * heads), sums.sum,
                                   sums.dot, scale, inverse_degree, constants),
            d_weights + e * heads);
    }
  }

  void apply_affine(float* normalized, int64_t count, T gain, T bias) const {
    for (int64_t e = 0; e < count; ++e)
      store(load(normalized + e * heads) * gain + bias, normalized + e * heads);
  }
};

}  // namespace napgnn::cpu
