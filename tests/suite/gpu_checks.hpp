#pragma once

#include "suite/suite.hpp"

namespace napgnn::test {

/// How large the checks are. The defaults take each path once, and suit the emulator.
struct CheckSizes {
  int64_t hubs = 14;
  int64_t sorted_edges = 3000;
  int64_t message_rows = 256;  ///< Of 128 floats. Past 2^24, the offsets need 64 bits.
  int64_t training_nodes = 24;
  int64_t product_side = 20;
  int64_t scored_rows = 60;
};

/// What the operation suite leaves out because it matters only to the CUDA kernels.
Suite kernel_checks(const CheckSizes& sizes);

/// Steps that `replaying` launches as CUDA graphs give the bits of those that `plain` launches one by one.
void check_replay(Backend& plain, Backend& replaying, int64_t nodes);

}  // namespace napgnn::test
