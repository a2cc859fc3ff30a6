#include "datasets/io/array.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/system_memory.hpp"

namespace napgnn {

std::string shape_text(const Shape& shape) {
  std::string text = "[";
  for (const int64_t length : shape) text.append(text.size() == 1 ? "" : ", ").append(std::to_string(length));
  return text + "]";
}

int64_t count_values(std::string_view where, const Shape& shape, int64_t item_bytes) {
  int64_t count = 1;
  int64_t bound = std::max<int64_t>(item_bytes, 1);  // Skips empty axes, which would hide an absurd one.
  for (const int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(bound, std::max<int64_t>(length, 1), &bound)) {
      fail(where, "the shape ", shape_text(shape), " is impossible");
    }
    count *= length;
  }
  return count;
}

int64_t memory_limit() { return static_cast<int64_t>(system_memory() / 2); }

void require_memory(std::string_view where, int64_t bytes) {
  const int64_t limit = memory_limit();
  if (bytes > limit) {
    fail(where, "it would take ", bytes >> 20, " MiB, and the limit is ", limit >> 20,
         " MiB, half of this machine's memory");
  }
}

}  // namespace napgnn
