#pragma once

// For kernels with one thread an element, which share nothing.

#include "backend/arguments.hpp"
#include "cuda/launch.cuh"

namespace napgnn::gpu {

template <class Body>
NAPGNN_KERNEL elements_kernel(int64_t rows, int64_t cols, Body body) {
  const int64_t row = thread_in_grid() / cols;
  if (row < rows) body(row, thread_in_grid() - row * cols);
}

/// Queues body(row, column) for each element of a matrix of that shape. `body` is a `[=] __device__` lambda.
template <class Body>
void for_each_element(const Turn& turn, const char* name, ConstView shape, const Body& body) {
  launch(turn, name, elements_kernel<Body>, divide_up(shape.size(), kBlockThreads), shape.rows, shape.cols,
         body);
}

NAPGNN_DEVICE int64_t row_of_slot(const Csr& csr, int64_t slot) {
  int64_t low = 0;
  for (int64_t high = csr.num_rows; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (csr.offsets[middle] <= slot ? low : high) = middle;
  }
  return low;
}

/// Whether `value` replaces the maximum so far. A tie does not, and a NaN does.
NAPGNN_DEVICE bool replaces_maximum(float value, float maximum) {
  return value > maximum || value != value;  // NOLINT(misc-redundant-expression)
}

}  // namespace napgnn::gpu
