#pragma once

#include "backend/arguments.hpp"

namespace napgnn {

inline constexpr float kLeakySlope = 0.01F;
inline constexpr float kLeastVariance = 1e-5F;

/// A function of the elements a, b and c at one place of up to three arrays.
enum class Formula {
  kNegative,          ///< -a
  kExp,               ///< e^a, for a <= 0
  kSigmoid,           ///< 1 / (1 + e^-a)
  kProduct,           ///< a b
  kLeaky,             ///< a if b >= 0, and otherwise kLeakySlope a
  kSigmoidSlope,      ///< a b (1 - b)
  kRemainder,         ///< a (1 - b)
  kGap,               ///< a (b - c)
  kBlend,             ///< a b + (1 - a) c
  kProductSum,        ///< a b + c
  kGateSlope,         ///< a (1 - b) c
  kInverseRoot,       ///< 1 / sqrt a if a > 0, and otherwise 0
  kTanh,              ///< tanh a
  kTanhSlope,         ///< a (1 - b^2)
  kRoot,              ///< 0 if a <= kLeastVariance, and otherwise sqrt a
  kRootSlope,         ///< 0 if b is, and otherwise a / 2b
  kAnyExp,            ///< e^a
  kQuotient,          ///< a / b
  kClamp,             ///< a, within b and c
  kIfLess,            ///< a if b < c, and otherwise 0
  kInverseRootSlope,  ///< -a b^3 / 2
};

/// Contiguous arrays. One that the formula does not read repeats `a`.
struct FormulaInputs {
  const float *a, *b, *c;
};

/// out = gain (x - center) + y_gain y + bias. All but x and y have a number for each column. `y` and its gain
/// may be absent. The matrices are contiguous.
struct ColumnMix {
  ConstView x;
  const float *center, *gain, *bias;
  ConstView y;
  const float* y_gain = nullptr;
};

/// For the edge j -> k: the greatest of first[i -> j] + second[i -> k] over the nodes i that send to both, a
/// column at a time, or 0 if there is none. Edges are sorted by receiver and then sender, with no repeats.
struct Triplets {
  ConstView first, second;  ///< [edges, width], contiguous.
  /// [edges, width] each, present in training: the two edges that gave each number, or -1.
  int32_t* first_winners = nullptr;
  int32_t* second_winners = nullptr;
};

/// Calls body(slot in row j, slot in row k) for each neighbor that the two rows share, in ascending order.
template <class Body>
NAPGNN_HD void for_each_shared_neighbor(const Csr& csr, int64_t j, int64_t k, const Body& body) {
  int64_t left = csr.offsets[j];
  int64_t right = csr.offsets[k];
  const int64_t left_end = csr.offsets[j + 1];
  const int64_t right_end = csr.offsets[k + 1];
  while (left < left_end && right < right_end) {
    if (csr.neighbors[left] == csr.neighbors[right]) {
      body(left++, right++);
    } else if (csr.neighbors[left] < csr.neighbors[right]) {
      ++left;
    } else {
      ++right;
    }
  }
}

}  // namespace napgnn
