#pragma once

#include <queue>

#include "reasoning/discrete/input.hpp"

namespace napgnn::reasoning::discrete {

/// What a node does if an edge of this type, or self, has the highest score. Self's is 0, and wins ties.
struct Rule {
  float score = 0;
  uint8_t state = 0, choice = 0;
};

/// A rule for each pair.
using Table = std::vector<Rule>;

/// Runs a table. Its steps equal those in which every node acts, but it visits only nodes that may change.
class Machine {
 public:
  Machine(const Declaration& algorithm, Table table, Input input);

  /// False if it changed nothing, which is the end.
  bool step();
  const Frame& nodes() const { return nodes_; }
  void load(Frame nodes);

 private:
  enum Flag : uint8_t {
    kAwake = 1,
    kWatchful = 2,  ///< It has a live edge that lost, and any change of a neighbour could make that the best.
  };
  enum Liveness : uint8_t {
    kDead,     ///< It loses to self, best or not.
    kDepends,  ///< On whether it is the best.
    kSure,     ///< It beats self and does the same, best or not.
  };
  struct Heard {
    int32_t sender;
    int pair;
    double offer;
  };
  using Queued = std::pair<double, int32_t>;

  void decide(int32_t node);
  void apply(int32_t node, const Node& next);
  void move_front();
  void wake(int32_t node);
  void wake_around(int32_t node);
  bool start_next_root();
  bool hears(int code, int sender) const { return (hears_[code] >> sender & 1) != 0; }

  const Declaration& algorithm_;
  Table table_;
  Input input_;
  std::vector<Liveness> liveness_;  ///< For each pair without kBest.
  std::array<unsigned, kMostStates + 1> hears_ =
      {};  ///< For each code, a bit for each sender of a live pair.
  unsigned speakers_ = 0;

  Frame nodes_;
  std::vector<uint8_t> codes_, flags_;  ///< Apart from the nodes, so that a million stay in the cache.
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
  int32_t front_ = -1, next_root_ = 0;
  int64_t steps_ = 0, num_watchful_ = 0;

  std::vector<int32_t> awake_, changed_;
  std::vector<std::pair<int32_t, Node>> changes_;
  std::vector<Heard> heard_;
};

}  // namespace napgnn::reasoning::discrete
