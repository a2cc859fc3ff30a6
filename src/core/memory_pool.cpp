#include "core/memory_pool.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, size)
#define ASAN_UNPOISON_MEMORY_REGION(data, size)
#endif

namespace napgnn {
namespace {

constexpr size_t kSmallestBlock = 256;
constexpr size_t kMebibyte = size_t{1} << 20;

/// Eight sizes an octave: batches of similar size share blocks, and at most an eighth is wasted.
size_t round_capacity(size_t bytes) {
  const size_t step = std::max(kSmallestBlock, std::bit_floor(bytes) / 8);
  return std::max(kSmallestBlock, (bytes + step - 1) / step * step);
}

}  // namespace

MemoryPool::Block MemoryPool::take_released(size_t capacity) {
  const std::lock_guard lock(mutex_);
  for (auto entry = released_.lower_bound(capacity); entry != released_.end(); ++entry) {
    if (entry->first >= 2 * capacity) break;
    if (entry->second.empty()) continue;
    const Block block = {entry->second.back(), entry->first};
    entry->second.pop_back();
    return block;
  }
  return {};
}

MemoryPool::Block MemoryPool::acquire(size_t bytes) {
  const size_t capacity = round_capacity(bytes);
  Block block = take_released(capacity);
  if (block.data == nullptr) {
    block = {source_.allocate(capacity), capacity};
    if (block.data == nullptr) {
      trim();
      block.data = source_.allocate(capacity);
    }
    const std::lock_guard lock(mutex_);
    if (block.data == nullptr) {
      throw Error(concat("out of ", source_.name, ": ", (bytes + kMebibyte - 1) / kMebibyte,
                         " MiB more were needed, with ", held_bytes_ / kMebibyte,
                         " MiB in use; reduce --dim, --layers or --batch-size"));
    }
    held_bytes_ += capacity;
    ++source_allocations_;
  }
  if (source_.host_readable) {
    ASAN_POISON_MEMORY_REGION(block.data, block.capacity);
    ASAN_UNPOISON_MEMORY_REGION(block.data, bytes);
  }
  return block;
}

void MemoryPool::release(Block block) noexcept {
  if (source_.pools) {
    source_.free(block.data);
    const std::lock_guard lock(mutex_);
    held_bytes_ -= block.capacity;
  } else if (!source_.holds || !source_.holds(block)) {
    recycle(block);
  }
}

void MemoryPool::recycle(Block block) noexcept {
  if (source_.host_readable) {
    ASAN_POISON_MEMORY_REGION(block.data, block.capacity);
  }
  const std::lock_guard lock(mutex_);
  released_[block.capacity].push_back(block.data);
}

void MemoryPool::trim() {
  const std::lock_guard lock(mutex_);
  for (const auto& [capacity, blocks] : released_) {
    for (void* data : blocks) source_.free(data);
    held_bytes_ -= capacity * blocks.size();
  }
  released_.clear();
}

size_t MemoryPool::held_bytes() const {
  const std::lock_guard lock(mutex_);
  return held_bytes_;
}

size_t MemoryPool::source_allocations() const {
  const std::lock_guard lock(mutex_);
  return source_allocations_;
}

}  // namespace napgnn
