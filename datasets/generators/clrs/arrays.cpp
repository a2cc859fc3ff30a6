#include "datasets/generators/clrs/arrays.hpp"

namespace napgnn::clrs {

std::vector<int> ascending(const std::vector<double>& keys) {
  std::vector<int> order = identity(count_of(keys));
  // Stable, so that even a tie comes out the same under every standard library.
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  return order;
}

}  // namespace napgnn::clrs
