#pragma once

// The small array helpers that the algorithms share.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace napgnn::clrs {

/// An n x n matrix whose `cells` are laid out as an edge probe's.
template <class T>
struct Square {
  explicit Square(int side) : n(side), cells(static_cast<size_t>(side) * side) {}
  Square(int side, std::vector<T> values) : n(side), cells(std::move(values)) {}

  T& operator()(int64_t row, int64_t column) { return cells[row * n + column]; }
  const T& operator()(int64_t row, int64_t column) const { return cells[row * n + column]; }

  int n;
  std::vector<T> cells;
};

template <class T>
int count_of(const std::vector<T>& items) {
  return static_cast<int>(items.size());
}

/// 0, 1, 2 ...: as pointers, every node to itself.
inline std::vector<int> identity(int count) {
  std::vector<int> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

/// Pointers from each node to the one before, and from the first to itself.
inline std::vector<int> chain(int count) {
  std::vector<int> previous(count);
  for (int i = 1; i < count; ++i) previous[i] = i - 1;
  return previous;
}

inline constexpr const char* kChainMeaning = "the node before each in the input; it never changes";

/// The indices of `keys`, from the least key to the greatest.
std::vector<int> ascending(const std::vector<double>& keys);

inline std::vector<int> descending(const std::vector<double>& keys) {
  std::vector<int> order = ascending(keys);
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace napgnn::clrs
