#include "cuda/job_queue.hpp"

namespace napgnn::gpu {
namespace {

/// A job of more blocks fills the GPU for longer than a launch takes, and so gains nothing by waiting.
constexpr int64_t kMostBlocksToWait = 2048;
// These bound the search for conflicts, and the memory that waiting jobs keep from the pool.
constexpr size_t kMostWaitingJobs = 128;
constexpr size_t kMostHeldBytes = size_t{32} << 20;

}  // namespace

JobQueue::~JobQueue() {
  for (const Wave& wave : waves_) recycle(wave);
}

void JobQueue::push(const Job& job) {
  const int64_t blocks = std::visit([](const auto& one) { return one.blocks(); }, job);
  if (blocks == 0) return;
  Footprint footprint = std::visit([](const auto& one) { return one.footprint(); }, job);
  const std::lock_guard lock(mutex_);
  const size_t place = waves_before(footprint);
  // A stream's owner may read a result at any time.
  if (blocks > kMostBlocksToWait || stream_.is_lent()) {
    launch_waves(place);
    return launch_jobs(stream_.out_of_turn(), {&job, 1});
  }
  Wave& wave = place < waves_.size() ? waves_[place] : waves_.emplace_back();
  wave.jobs.push_back(job);
  wave.footprints.push_back(std::move(footprint));
  ++waiting_jobs_;
  launch_waves(0);
}

void JobQueue::clear_for(const Footprint* footprint) {
  const std::lock_guard lock(mutex_);
  launch_waves(footprint != nullptr ? waves_before(*footprint) : waves_.size());
}

bool JobQueue::holds(MemoryPool::Block block) {
  const std::lock_guard lock(mutex_);
  if (waves_.empty()) return false;
  const size_t waves = waves_before(
      Footprint::of(as_row(static_cast<char*>(block.data), static_cast<int64_t>(block.capacity))));
  if (waves == 0) return false;
  waves_[waves - 1].held.push_back(block);
  held_bytes_ += block.capacity;
  return true;
}

size_t JobQueue::waves_before(const Footprint& footprint) const {
  for (size_t count = waves_.size(); count > 0; --count) {
    for (const Footprint& other : waves_[count - 1].footprints) {
      if (footprint.conflicts_with(other)) return count;
    }
  }
  return 0;
}

/// Or more, if too much is waiting.
void JobQueue::launch_waves(size_t count) {
  for (size_t done = 0; done < count || waiting_jobs_ > kMostWaitingJobs || held_bytes_ > kMostHeldBytes;
       ++done) {
    const Wave wave = std::move(waves_.front());
    waves_.pop_front();
    waiting_jobs_ -= wave.jobs.size();
    try {
      launch_jobs(stream_.out_of_turn(), wave.jobs);
    } catch (const Error&) {
      recycle(wave);
      throw;
    }
    recycle(wave);
  }
}

void JobQueue::recycle(const Wave& wave) {
  for (const MemoryPool::Block block : wave.held) {
    held_bytes_ -= block.capacity;
    memory_.recycle(block);
  }
}

}  // namespace napgnn::gpu
