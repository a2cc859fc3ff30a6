#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "backend/arguments.hpp"

namespace napgnn::gpu {

/// An array as a view of one row, which is absent if `data` is null.
template <class T>
MatrixView<T> as_row(T* data, int64_t count) {
  return {data, 1, count, count};
}

/// The memory that some work touches. A view of constants is read, and any other is written.
class Footprint {
 public:
  template <class... Parts>
  static Footprint of(const Parts&... parts) {
    Footprint footprint;
    footprint.regions_.reserve(sizeof...(parts));
    (footprint.add(parts), ...);
    return footprint;
  }

  /// Whether the order of the two matters.
  bool conflicts_with(const Footprint& other) const {
    return std::any_of(regions_.begin(), regions_.end(), [&](const Region& mine) {
      return std::any_of(other.regions_.begin(), other.regions_.end(), [&](const Region& theirs) {
        return (mine.written || theirs.written) && mine.overlaps(theirs);
      });
    });
  }

 private:
  /// Runs of `width` bytes, `stride` apart, from `begin` to `end`.
  struct Region {
    int64_t begin, end, width, stride;
    bool written;

    /// Different columns of one matrix do not.
    bool overlaps(const Region& other) const {
      if (end <= other.begin || other.end <= begin) return false;
      if (stride != other.stride || stride == 0) return true;
      const int64_t gap = ((other.begin - begin) % stride + stride) % stride;
      return gap < width || gap + other.width > stride;
    }
  };

  template <class T>
  void add(MatrixView<T> view) {
    if (!view || view.size() == 0) return;
    constexpr int64_t kBytes = sizeof(T);
    const int64_t begin = reinterpret_cast<intptr_t>(view.data);
    regions_.push_back({begin, begin + ((view.rows - 1) * view.stride + view.cols) * kBytes,
                        view.cols * kBytes, view.stride * kBytes, !std::is_const_v<T>});
  }

  std::vector<Region> regions_;
};

}  // namespace napgnn::gpu
