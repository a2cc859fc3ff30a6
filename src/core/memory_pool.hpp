#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace napgnn {

/// Keeps released blocks for reuse, so that a steady training step asks the system for nothing. Thread-safe.
class MemoryPool {
 public:
  struct Block {
    void* data = nullptr;
    size_t capacity = 0;
  };

  struct Source {
    std::function<void*(size_t)> allocate;  ///< Null when there is no room.
    std::function<void(void*)> free;
    const char* name = "memory";  ///< For the error: "out of memory".
    bool host_readable = true;    ///< Lets AddressSanitizer guard the slack and the released blocks.
    /// The source has a pool of its own, so a released block goes straight back to it.
    bool pools = false;
    /// If set, it may take over a block that is released, and later pass it to recycle().
    std::function<bool(Block)> holds;
  };

  explicit MemoryPool(Source source) : source_(std::move(source)) {}
  ~MemoryPool() { trim(); }

  /// Never null, even for 0 bytes. Throws an Error that names the size and what to reduce.
  Block acquire(size_t bytes);
  void release(Block block) noexcept;
  void recycle(Block block) noexcept;

  /// Gives the released blocks back to the source.
  void trim();

  /// How many times the source was asked for memory.
  size_t source_allocations() const;
  /// In use or released. Until a trim(), the most that was ever needed.
  size_t held_bytes() const;

 private:
  Block take_released(size_t capacity);

  Source source_;
  mutable std::mutex mutex_;
  std::map<size_t, std::vector<void*>> released_;  // By capacity. The last in is the warmest in the cache.
  size_t held_bytes_ = 0;
  size_t source_allocations_ = 0;
};

}  // namespace napgnn
