#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "backend/backend.hpp"

namespace napgnn::bench {

template <class Work>
double time_ms(Backend& backend, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  backend.synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Over at least three runs and about `seconds`, after one that warms the caches and the pool.
template <class Work>
double median_ms(Backend& backend, double seconds, const Work& work) {
  time_ms(backend, work);
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || total < 1e3 * seconds; total += times.back())
    times.push_back(time_ms(backend, work));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace napgnn::bench
