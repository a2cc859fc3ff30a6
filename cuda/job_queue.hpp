#pragma once

#include <deque>
#include <mutex>

#include "core/memory_pool.hpp"
#include "cuda/jobs.hpp"

namespace napgnn::gpu {

/// Holds small jobs back until something needs their results, and then launches them in waves. A wave is jobs
/// that do not depend on each other, so one launch serves them all. Thread-safe.
class JobQueue {
 public:
  /// Both must outlive it. Jobs that still wait at its end are dropped, since nothing can read their results.
  JobQueue(const DeviceStream& stream, MemoryPool& memory) : stream_(stream), memory_(memory) {}
  ~JobQueue();

  void push(const Job& job);

  /// Launches the waves that must come before work on that memory, or with null all of them.
  void clear_for(const Footprint* footprint);

  /// Whether a waiting job uses the block. If so, the block goes back to the pool once that job is launched.
  bool holds(MemoryPool::Block block);

 private:
  struct Wave {
    std::vector<Job> jobs;
    std::vector<Footprint> footprints;
    std::vector<MemoryPool::Block> held;
  };

  /// The number of waves up to the last that conflicts.
  size_t waves_before(const Footprint& footprint) const;
  void launch_waves(size_t count);
  void recycle(const Wave& wave);

  const DeviceStream& stream_;
  MemoryPool& memory_;
  std::mutex mutex_;
  std::deque<Wave> waves_;
  size_t waiting_jobs_ = 0;
  size_t held_bytes_ = 0;
};

}  // namespace napgnn::gpu
