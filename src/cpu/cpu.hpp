#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace napgnn {

inline constexpr AttentionMemory kCpuAttentionMemory = {true, 1};

/// OpenMP's GOMP_parallel, which every runtime has: it calls work(data) on each of `threads` threads.
using HostTeam = void (*)(void (*work)(void*), void* data, unsigned threads, unsigned flags);

/// OMP_NUM_THREADS, or else the cores that the process may use.
int default_threads();

/// A CPU back end with its own memory pool, on the best vector target of this processor. 0 threads means
/// default_threads(). With `host` it starts no threads, and borrows those of a host program's OpenMP, which
/// would otherwise spin on the same cores. It may borrow the host's `memory` too.
std::shared_ptr<Backend> make_cpu_backend(int threads = 0, HostTeam host = nullptr,
                                          std::optional<MemoryPool::Source> memory = {});

/// Turns each row of finite logits on the host into probabilities, and returns its likeliest class.
std::vector<int32_t> classify_rows(View rows);

/// One back end for each vector target that was compiled and that this processor can run, best first. For
/// tests: it changes Highway's global choice while it runs.
std::vector<std::shared_ptr<Backend>> make_cpu_backend_per_target(int threads);

}  // namespace napgnn
