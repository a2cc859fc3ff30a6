#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace napgnn {

/// Gives each id of one graph a key at once, and a node number when it is declared or at the end. A small
/// integer is its own key, so the usual edge list needs no hashing at all.
class NodeIndex {
 public:
  using Key = int32_t;
  static constexpr int32_t kUndeclared = -1;

  /// Integers below a bound in proportion to `file_bytes` count as small.
  explicit NodeIndex(size_t file_bytes);

  Key key(std::string_view id);
  int64_t small_bound() const { return small_bound_; }
  std::string id(Key key) const { return key >= 0 ? std::to_string(key) : std::string(name(~key)); }

  /// The node's number, or kUndeclared.
  int32_t find(Key key) const {
    if (key < 0) return named_[~key];
    return key < std::ssize(numbered_) ? numbered_[key] : kUndeclared;
  }

  /// The node's number, which is the next one if it has none yet.
  int32_t declare(Key key);

  /// Declares the keys of both lists that are not yet: integers in order, then names as they first appeared.
  void declare_rest(const std::vector<Key>& src, const std::vector<Key>& dst, size_t first);

  int64_t size() const { return std::ssize(keys_); }
  const std::vector<Key>& keys() const { return keys_; }

  /// Whether the ids so far are 0, 1, 2 ..., in which case keys are node numbers.
  bool is_identity() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    Key key = 0;  ///< 0 if the slot is free.
  };

  std::string_view name(size_t index) const {
    return {&names_[ends_[index]], ends_[index + 1] - ends_[index]};
  }
  Key name_key(std::string_view id);

  int64_t small_bound_;
  std::vector<int32_t> numbered_, named_;
  std::vector<Key> keys_;
  std::string names_;
  std::vector<size_t> ends_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace napgnn
