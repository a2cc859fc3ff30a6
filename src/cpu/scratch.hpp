#pragma once

#include <cstdint>
#include <vector>

namespace napgnn::cpu {

/// Memory for a kernel's own use, declared thread_local so that it stays in that core's cache.
class ThreadScratch {
 public:
  /// At the start of a cache line, and valid until the next call.
  float* floats(int64_t count) {
    if (std::ssize(lines_) <= count / kLineFloats) lines_ = std::vector<Line>(count / kLineFloats + 1);
    return reinterpret_cast<float*>(lines_.data());
  }

  static constexpr int64_t kLineFloats = 16;

 private:
  struct alignas(64) Line {
    float values[kLineFloats];
  };
  std::vector<Line> lines_;
};

}  // namespace napgnn::cpu
