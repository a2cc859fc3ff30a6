#pragma once

// What the device can do at best, measured.

#include "backend/backend.hpp"

namespace napgnn::bench {

/// In GB/s, read and written, of adding arrays that no cache holds.
double memory_bandwidth(Backend& backend, double seconds);

/// In GFLOP/s, of a large float32 product.
double product_rate(Backend& backend, double seconds);

}  // namespace napgnn::bench
