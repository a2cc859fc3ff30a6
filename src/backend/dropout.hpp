#pragma once

// Which elements dropout keeps. Whole-number arithmetic only, so that every device drops the same ones.

#include "backend/arguments.hpp"
#include "core/random.hpp"

namespace napgnn::dropout {

// A column's word is MurmurHash3's finaliser of row_key + column * kColumnStep: 32 bits, to fill a vector.
inline constexpr uint32_t kColumnStep = 0x9E3779B9U;
inline constexpr uint32_t kFirstFactor = 0x85EBCA6BU;
inline constexpr uint32_t kSecondFactor = 0xC2B2AE35U;

NAPGNN_HD uint32_t row_key(const Dropout& dropout, int64_t row) {
  const int64_t name = dropout.row_names ? dropout.row_names[row] : row;
  return static_cast<uint32_t>(random_word(dropout.key, static_cast<uint64_t>(name)));
}

/// An element is dropped when the top 24 bits of its word are below this.
NAPGNN_HD int32_t threshold(const Dropout& dropout) { return static_cast<int32_t>(dropout.rate * 0x1p24F); }

NAPGNN_HD float kept_factor(const Dropout& dropout) { return 1.F / (1.F - dropout.rate); }

/// What the element is multiplied by.
NAPGNN_HD float factor(const Dropout& dropout, uint32_t key_of_row, int64_t column) {
  uint32_t word = key_of_row + static_cast<uint32_t>(column) * kColumnStep;
  word = (word ^ (word >> 16)) * kFirstFactor;
  word = (word ^ (word >> 13)) * kSecondFactor;
  return static_cast<int32_t>(word >> 8) < threshold(dropout) ? 0.F : kept_factor(dropout);
}

}  // namespace napgnn::dropout
