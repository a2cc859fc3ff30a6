#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include "core/host_device.hpp"

namespace napgnn {

/// Word `counter` of the sequence named by `key` (the SplitMix64 function). Any word costs the same, so a
/// resumed run needs no saved generator.
NAPGNN_HD uint64_t random_word(uint64_t key, uint64_t counter) {
  uint64_t word = key + (counter + 1) * 0x9E3779B97F4A7C15ULL;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL;
  return word ^ (word >> 31);
}

/// What a stream is for. Separate streams keep the split and the batches of a seed the same for every model.
enum class Stream : uint64_t { kData, kSplit, kWeights, kBatches, kDropout, kNeighbors, kNegatives };

/// A counter-based generator. Unlike those of <random>, its distributions agree between standard libraries.
class Random {
 public:
  explicit Random(uint64_t seed, Stream stream = Stream::kData, uint64_t index = 0)
      : key_(random_word(random_word(random_word(seed, 0), static_cast<uint64_t>(stream)), index)) {}

  uint64_t word() { return random_word(key_, counter_++); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(word() >> 11) * 0x1p-53; }

  /// In [0, count).
  int64_t below(int64_t count) { return static_cast<int64_t>(word() % static_cast<uint64_t>(count)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (int64_t left = std::ssize(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t key_;
  uint64_t counter_ = 0;
};

}  // namespace napgnn
