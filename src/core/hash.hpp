#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/random.hpp"

namespace napgnn {

/// A 64-bit digest that notices accidents, not forgeries. Stored files hold its values, so it must not
/// change.
class Hash {
 public:
  Hash& add(std::string_view bytes) { return begin(bytes.size()).extend(bytes); }

  /// add() in pieces: their whole size, and then each. All but the last are multiples of 8 bytes.
  Hash& begin(size_t size) {
    state_ = random_word(state_, size);
    return *this;
  }
  Hash& extend(std::string_view bytes) {
    for (size_t start = 0; start < bytes.size(); start += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, bytes.data() + start, std::min(sizeof word, bytes.size() - start));
      state_ = random_word(state_, word);
    }
    return *this;
  }

  template <class Number>
  Hash& add(const std::vector<Number>& numbers) {
    return add({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
  }

  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 0;
};

}  // namespace napgnn
