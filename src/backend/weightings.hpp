#pragma once

// How a receiver's logits l become normalised weights z, for one head. Each step is a fold that accepts any
// grouping, so a loop, a warp and a hub split into pieces all follow the same recipe:
//
//   x      = l - origin(the first logit)
//   center = finish_center(fold of merge_center over x, from kCenterStart)
//   u      = shape(x - center)
//   scale  = row_scale(sum of mass(u))
//   z      = u * scale
//
// and backward, with d_z the gradient of z:  d_l = d_logit(z, d_z, sum of d_z, sum of d_z * z).
//
// CUDA sees each logit only once. So it needs recenter(), and relies on d_logit() being linear in d_z and the
// two sums, as a gradient is.
//
// To add a weighting, write its struct, give it an enumerator, and list it in `Weightings`. The kernels of
// every device, the aggregators and the lists of names are all made from that list.

#include <array>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "backend/arguments.hpp"
#include "backend/lanes.hpp"

namespace napgnn {

enum class Weighting : int { kNap, kSoftmax, kNon };

/// What the code around the kernels needs to know about a weighting.
struct WeightingTraits {
  Weighting id;
  std::string_view name;
  /// The power of the degree with which the weighted sum grows: 1 for a sum, and 0 for a mean.
  float growth = 0;
  /// Its layers learn a gain and a bias for each head, stored as NAME.gain and NAME.bias.
  bool has_affine = false;
  /// The default logit_scale is 1 / sqrt(head width), and not 1.
  bool scales_by_head_width = false;
  /// The paper's sequence recipe uses that scale in place of a LayerNorm after the attention.
  bool unnormalized_on_sequences = false;
  /// On a complete graph it can run in linear time, as backend/complete.hpp describes. Without this it is
  /// computed logit by logit, which is right for every weighting.
  bool has_linear_form = false;
};

/// What is subtracted from a receiver's logits. A weighting inherits the steps for one of these.
enum class Center { kNone, kMean, kMax };

/// When the center rises, each u so far becomes factor * u + addend, and the sum of their masses becomes
/// `mass`. Only a weighting that is centered on the mean may have an addend.
struct Recentering {
  float factor, addend, mass;
};

struct Uncentered {
  static constexpr Center kCenter = Center::kNone;
  static constexpr float kCenterStart = 0;

  template <class T>
  NAPGNN_HD static T origin(T) {
    return T{};
  }
  template <class T>
  NAPGNN_HD static T merge_center(T, T) {
    return T{};
  }
  template <class T>
  NAPGNN_HD static T finish_center(T, float) {
    return T{};
  }
  NAPGNN_HD static Recentering recenter(float, float mass, float, WeightingConstants) { return {1, 0, mass}; }
};

struct CenteredOnMean {
  static constexpr Center kCenter = Center::kMean;
  static constexpr float kCenterStart = 0;

  /// Measuring from a logit of the row makes equal logits exactly 0, which their rounded mean would not.
  template <class T>
  NAPGNN_HD static T origin(T first_logit) {
    return first_logit;
  }
  template <class T>
  NAPGNN_HD static T merge_center(T a, T b) {
    return a + b;
  }
  template <class T>
  NAPGNN_HD static T finish_center(T merged, float count) {
    return merged / count;
  }
};

struct CenteredOnMax {
  static constexpr Center kCenter = Center::kMax;
  static constexpr float kCenterStart = -INFINITY;

  template <class T>
  NAPGNN_HD static T origin(T) {
    return T{};
  }
  /// May drop a NaN, which still reaches every weight through the mass.
  template <class T>
  NAPGNN_HD static T merge_center(T a, T b) {
    return a > b ? a : b;
  }
  template <class T>
  NAPGNN_HD static T finish_center(T merged, float) {
    return merged;
  }
};

/// z = (l - mean) / sqrt(variance + epsilon)   (arXiv 2005.09561)
struct NapWeighting : CenteredOnMean {
  static constexpr WeightingTraits kTraits = {
      .id = Weighting::kNap, .name = "nap", .growth = 1, .has_affine = true, .has_linear_form = true};

  template <class T>
  NAPGNN_HD static T shape(T centered, WeightingConstants) {
    return centered;
  }
  template <class T>
  NAPGNN_HD static T mass(T u) {
    return u * u;
  }
  NAPGNN_HD static Recentering recenter(float rise, float total_mass, float count, WeightingConstants) {
    return {1, -rise, total_mass + count * rise * rise};
  }
  template <class T>
  NAPGNN_HD static T row_scale(T total_mass, float count, WeightingConstants constants) {
    return inverse_root(total_mass / count + constants.epsilon);
  }
  template <class T>
  NAPGNN_HD static T d_logit(T z, T d_z, T sum, T dot, T scale, float inverse_count,
                             WeightingConstants constants) {
    const T centered = d_z - sum * inverse_count;
    // Two logits give weights near +-1 whatever they are. The general form then cancels to its rounding
    // error, which a large scale magnifies; here 1 - z^2 is known without subtracting.
    if (inverse_count == 0.5F) return scale * centered * (constants.epsilon * scale * scale);
    return scale * (centered - z * (dot * inverse_count));
  }
};

/// z = softmax(logit_scale * l)
struct SoftmaxWeighting : CenteredOnMax {
  static constexpr WeightingTraits kTraits = {
      .id = Weighting::kSoftmax, .name = "softmax", .scales_by_head_width = true};

  template <class T>
  NAPGNN_HD static T shape(T centered, WeightingConstants constants) {
    return exp_of_nonpositive(centered * constants.logit_scale);
  }
  template <class T>
  NAPGNN_HD static T mass(T u) {
    return u;
  }
  NAPGNN_HD static Recentering recenter(float rise, float total_mass, float, WeightingConstants constants) {
    const float factor = shape(-rise, constants);
    return {factor, 0, factor * total_mass};
  }
  template <class T>
  NAPGNN_HD static T row_scale(T total_mass, float, WeightingConstants) {
    return 1.F / total_mass;
  }
  template <class T>
  NAPGNN_HD static T d_logit(T z, T d_z, T, T dot, T, float, WeightingConstants constants) {
    return z * (d_z - dot) * constants.logit_scale;
  }
};

/// z = logit_scale * l / sqrt(count)
struct NonWeighting : Uncentered {
  static constexpr WeightingTraits kTraits = {.id = Weighting::kNon,
                                              .name = "non",
                                              .growth = 0.5F,
                                              .unnormalized_on_sequences = true,
                                              .has_linear_form = true};

  template <class T>
  NAPGNN_HD static T shape(T centered, WeightingConstants) {
    return centered;
  }
  template <class T>
  NAPGNN_HD static T mass(T) {
    return T{};
  }
  template <class T>
  NAPGNN_HD static T row_scale(T, float count, WeightingConstants constants) {
    return T{} + constants.logit_scale * inverse_root(count);
  }
  template <class T>
  NAPGNN_HD static T d_logit(T, T d_z, T, T, T scale, float, WeightingConstants) {
    return scale * d_z;
  }
};

/// In the order of the enumerators.
using Weightings = std::tuple<NapWeighting, SoftmaxWeighting, NonWeighting>;

/// The traits of each weighting.
inline constexpr auto kWeightings =
    std::apply([](auto... policies) { return std::array{decltype(policies)::kTraits...}; }, Weightings{});

constexpr const WeightingTraits& traits_of(Weighting weighting) {
  return kWeightings.at(static_cast<size_t>(weighting));
}

/// Calls body(Policy{}) with the struct of `weighting`.
template <size_t kPlace = 0, class Body>
void with_policy(Weighting weighting, const Body& body) {
  using Policy = std::tuple_element_t<kPlace, Weightings>;
  static_assert(static_cast<size_t>(Policy::kTraits.id) == kPlace, "Weightings must follow the enumerators");
  static_assert(!Policy::kTraits.has_linear_form || std::is_same_v<Policy, NapWeighting> ||
                    std::is_same_v<Policy, NonWeighting>,
                "the linear form is derived for NAP and NON alone; see backend/complete.hpp");
  if (traits_of(weighting).id == Policy::kTraits.id) return body(Policy{});
  if constexpr (kPlace + 1 < kWeightings.size()) with_policy<kPlace + 1>(weighting, body);
}

}  // namespace napgnn
