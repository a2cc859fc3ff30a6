#pragma once

#include <string>

namespace napgnn {

/// Where the work is done.
struct Device {
  std::string name = "cpu";  ///< cpu, cuda, cuda:N, or auto for a GPU if there is one.
  int threads = 0;           ///< On the CPU. 0 means OMP_NUM_THREADS, or else all cores.
};

}  // namespace napgnn
