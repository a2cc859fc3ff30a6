#include "reasoning/discrete/machine.hpp"

#include <numeric>
#include <optional>
#include <utility>

namespace napgnn::reasoning::discrete {

Machine::Machine(const Declaration& algorithm, Table table, Input input)
    : algorithm_(algorithm), table_(std::move(table)), input_(std::move(input)), liveness_(table_.size()) {
  for (int pair = 0; pair < algorithm.num_pairs(); pair += 2) {
    const Rule& plain = table_[pair];
    const Rule& best = table_[pair | kBest];
    if (algorithm.sender_of(pair) == algorithm.num_codes() || (plain.score <= 0 && best.score <= 0)) continue;
    const bool alike =
        plain.score > 0 && best.score > 0 && plain.state == best.state && plain.choice == best.choice;
    liveness_[pair] = alike ? kSure : kDepends;
    hears_[algorithm.code_of(pair)] |= 1U << algorithm.sender_of(pair);
    speakers_ |= 1U << algorithm.sender_of(pair);
  }
  load(first_frame(algorithm, input_.num_nodes(), input_.source));
}

void Machine::load(Frame nodes) {
  nodes_ = std::move(nodes);
  codes_.resize(nodes_.size());
  flags_.assign(nodes_.size(), kAwake);
  awake_.resize(nodes_.size());
  std::iota(awake_.begin(), awake_.end(), 0);
  queue_ = {};
  front_ = -1;
  next_root_ = 0;
  num_watchful_ = 0;
  for (const int32_t node : awake_) apply(node, nodes_[node]);
  move_front();
  changed_.clear();
}

bool Machine::step() {
  if (algorithm_.draws_lots && steps_ % 2 == 0) {
    load_lots(input_, steps_, nodes_);
    load(Frame(std::move(nodes_)));
  }
  ++steps_;
  changes_.clear();
  for (const int32_t node : awake_) decide(node);
  awake_.clear();
  if (changes_.empty() && !start_next_root()) return false;
  for (const auto& [node, next] : changes_) apply(node, next);
  move_front();
  for (const int32_t node : changed_) wake_around(node);
  changed_.clear();
  return true;
}

void Machine::decide(int32_t node) {
  const int code = codes_[node];
  heard_.clear();
  if (hears_[code] != 0) {
    for (const auto& [sender, weight] : input_.incoming[node]) {
      if (!hears(code, codes_[sender])) continue;
      const int pair =
          algorithm_.pair(code, codes_[sender], algorithm_.type_bits(nodes_, sender, node, weight));
      if (liveness_[pair] != kDead)
        heard_.push_back({sender, pair, algorithm_.offered(nodes_[sender], weight)});
    }
  }
  Heard winner = {node, algorithm_.self_pair(code), 0};
  if (heard_.size() == 1 && liveness_[heard_[0].pair] == kSure) {
    winner = heard_[0];  // Finding the best would fetch every neighbour.
  } else {
    std::array<std::optional<int32_t>, kMostStates> best;
    const auto state_of = [&](int32_t other) { return algorithm_.state_of(codes_[other]); };
    for (Heard edge : heard_) {
      const int state = state_of(edge.sender);
      if (!best[state]) best[state] = best_sender(algorithm_, nodes_, input_.incoming[node], state, state_of);
      if (best[state] == edge.sender) edge.pair |= kBest;
      if (table_[edge.pair].score > table_[winner.pair].score) winner = edge;
    }
  }
  const Rule& rule = table_[winner.pair];
  Node next = algorithm_.chosen(nodes_[node], rule.choice, winner.sender, winner.offer);
  next.state = rule.state;
  const bool stays = next == nodes_[node];
  if (!stays) changes_.emplace_back(node, next);
  const bool watchful = stays && !heard_.empty();
  num_watchful_ += int{watchful} - int{(flags_[node] & kWatchful) != 0};
  flags_[node] = watchful ? kWatchful : 0;
}

void Machine::apply(int32_t node, const Node& next) {
  nodes_[node] = next;
  codes_[node] = next.state;
  if (next.state == algorithm_.queue) queue_.emplace(next.value, node);
  changed_.push_back(node);
}

void Machine::move_front() {
  const auto is_stale = [&](const Queued& entry) {
    return nodes_[entry.second].state != algorithm_.queue || nodes_[entry.second].value != entry.first;
  };
  while (!queue_.empty() && is_stale(queue_.top())) queue_.pop();
  const int32_t old = std::exchange(front_, queue_.empty() ? -1 : queue_.top().second);
  if (old >= 0 && old != front_ && codes_[old] == algorithm_.num_states()) {
    codes_[old] = nodes_[old].state;
    changed_.push_back(old);
  }
  if (front_ < 0) return;
  codes_[front_] = algorithm_.num_states();
  if (old != front_) changed_.push_back(front_);
}

void Machine::wake(int32_t node) {
  if ((flags_[node] & kAwake) != 0) return;
  flags_[node] |= kAwake;
  awake_.push_back(node);
  __builtin_prefetch(input_.incoming[node].data());
}

void Machine::wake_around(int32_t node) {
  wake(node);
  const int code = codes_[node];
  if ((speakers_ >> code & 1) == 0 && num_watchful_ == 0) return;
  for (const auto& [receiver, weight] : input_.outgoing[node]) {
    const bool is_live =
        hears(codes_[receiver], code) &&
        liveness_[algorithm_.pair(codes_[receiver], code,
                                  algorithm_.type_bits(nodes_, node, receiver, weight))] != kDead;
    if (is_live || (num_watchful_ > 0 && flags_[receiver] != 0)) wake(receiver);
  }
}

bool Machine::start_next_root() {
  if (algorithm_.roots != Declaration::Roots::kLowestLeft) return false;
  while (next_root_ < std::ssize(nodes_) && nodes_[next_root_].state != 0) ++next_root_;
  if (next_root_ == std::ssize(nodes_)) return false;
  changes_.emplace_back(next_root_, nodes_[next_root_]).second.state = 1;
  ++next_root_;
  return true;
}

}  // namespace napgnn::reasoning::discrete
