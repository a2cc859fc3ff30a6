#pragma once

// What a container, a batch job or a service may use, as Linux's control groups say.

#include <filesystem>

namespace napgnn {

/// Each is the least over this process's group and those above it, and infinite if there is no limit.
struct SystemLimits {
  double memory_bytes;
  double cpus;  ///< By its quota of time, or its set of processors.
};

/// `root` holds proc/ and sys/.
SystemLimits read_system_limits(const std::filesystem::path& root = "/");

/// The processors that a process may keep busy, at least 1. 0 is this process.
int usable_cpus(int process = 0);

}  // namespace napgnn
