#include "datasets/formats/common/node_index.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "core/text.hpp"

namespace napgnn {

NodeIndex::NodeIndex(size_t file_bytes)
    : small_bound_(static_cast<int64_t>(std::min<size_t>(file_bytes / 2, 1'000'000'000))) {}

NodeIndex::Key NodeIndex::key(std::string_view id) {
  if (id.empty() || id.size() > 9 || (id[0] == '0' && id.size() > 1)) return name_key(id);
  Key value = 0;
  for (const char letter : id) {
    if (!is_digit(letter)) return name_key(id);
    value = value * 10 + (letter - '0');
  }
  return value < small_bound_ ? value : name_key(id);
}

NodeIndex::Key NodeIndex::name_key(std::string_view id) {
  const auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(id));
  size_t at = hash & (slots_.size() - 1);
  for (; slots_[at].key != 0; at = (at + 1) & (slots_.size() - 1)) {
    if (slots_[at].hash == hash && name(~slots_[at].key) == id) return slots_[at].key;
  }
  const Key key = ~static_cast<Key>(named_.size());
  slots_[at] = {hash, key};
  named_.push_back(kUndeclared);
  ends_.push_back(names_.append(id).size());
  if (named_.size() * 2 > slots_.size()) {
    std::vector<Slot> larger(slots_.size() * 2);
    for (const Slot& slot : slots_) {
      if (slot.key == 0) continue;
      for (at = slot.hash & (larger.size() - 1); larger[at].key != 0;) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }
  return key;
}

int32_t NodeIndex::declare(Key key) {
  if (key >= std::ssize(numbered_)) numbered_.resize(key + 1, kUndeclared);
  int32_t& node = key < 0 ? named_[~key] : numbered_[key];
  if (node == kUndeclared) {
    node = static_cast<int32_t>(keys_.size());
    keys_.push_back(key);
  }
  return node;
}

void NodeIndex::declare_rest(const std::vector<Key>& src, const std::vector<Key>& dst, size_t first) {
  std::vector<uint8_t> used;
  for (const std::vector<Key>* ends : {&src, &dst}) {
    std::span marks(used);  // A copy, which the stores cannot alias.
    for (const Key key : std::span(*ends).subspan(first)) {
      if (key >= std::ssize(marks)) {
        used.resize(key + 1);
        marks = used;
      }
      if (key >= 0) marks[key] = 1;
    }
  }
  numbered_.resize(std::max(numbered_.size(), used.size()), kUndeclared);
  for (Key key = 0; key < std::ssize(used); ++key) {
    if (used[key] != 0) declare(key);
  }
  std::vector<std::pair<int64_t, Key>> large;
  for (Key index = 0; index < std::ssize(named_); ++index) {
    if (const int64_t value = plain_integer(name(index)).value_or(-1); value >= 0)
      large.emplace_back(value, ~index);
  }
  std::sort(large.begin(), large.end());
  for (const auto& entry : large) declare(entry.second);
  for (Key index = 0; index < std::ssize(named_); ++index) declare(~index);
}

bool NodeIndex::is_identity() const {
  for (Key node = 0; node < size(); ++node) {
    if (keys_[node] != node) return false;
  }
  return true;
}

}  // namespace napgnn
