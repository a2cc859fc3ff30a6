#pragma once

#include <span>
#include <string>

namespace napgnn {

/// One of `count` shares of some work: of each batch, or of a sweep's runs.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  int64_t first(int64_t total) const { return (total * index + count - 1) / count; }
  int64_t size(int64_t total) const { return Shard{index + 1, count}.first(total) - first(total); }

  /// A run of the items, which may be empty.
  template <class T>
  std::span<T> of(std::span<T> items) const {
    return items.subspan(first(std::ssize(items)), size(std::ssize(items)));
  }
};

/// The processes of a data-parallel run. All make the same calls in the same order.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual Shard share() const = 0;
  /// Each gets the sums over all, with the same bits.
  virtual void sum(std::span<float> values) = 0;
  /// Each gets rank 0's text.
  virtual void broadcast(std::string& text) = 0;

  /// Ends this process's part well. One that exits without it ends the whole job.
  virtual void leave() {}

  bool leads() const { return share().index == 0; }
};

}  // namespace napgnn
