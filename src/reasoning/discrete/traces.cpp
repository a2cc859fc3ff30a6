#include "reasoning/discrete/traces.hpp"

#include <algorithm>

namespace napgnn::reasoning::discrete {
namespace {

class Tracer {
 public:
  Tracer(const Declaration& algorithm, const Input& input,
         const std::function<void(const Frame&, const Frame&)>& show)
      : algorithm_(algorithm),
        input_(input),
        show_(show),
        now_(first_frame(algorithm, input.num_nodes(), input.source)),
        before_(now_) {}

  /// Breadth-first search, with or without depths, and Bellman-Ford.
  void relax_in_rounds() {
    enum : uint8_t { kNew, kSeen };
    do {
      for (int32_t u = 0; u < size(); ++u) {
        if (before_[u].state != kSeen) continue;
        for (const auto& [v, weight] : input_.outgoing[u]) {
          const double distance = algorithm_.offered(before_[u], weight);
          if (now_[v].state == kNew || distance < now_[v].value) now_[v] = {distance, {u, v}, kSeen};
        }
      }
    } while (end_step());
  }

  /// Dijkstra's and Prim's.
  void grow_tree() {
    enum : uint8_t { kNew, kQueued, kDone };
    for (int32_t u = input_.source; u >= 0; u = least_in(kQueued)) {
      now_[u].state = kDone;
      for (const auto& [v, weight] : input_.outgoing[u]) {
        const double key = algorithm_.offered(now_[u], weight);
        if (now_[v].state == kNew || (now_[v].state == kQueued && key < now_[v].value))
          now_[v] = {key, {u, v}, kQueued};
      }
      end_step();
    }
    end_step();
  }

  void search_in_depth() {
    for (int32_t root = 0; root < size(); ++root) {
      if (root > 0 && now_[root].state != kWhite) continue;
      before_[root].state = now_[root].state = kTop;
      visit(root);
      end_step();
    }
  }

  /// Luby's.
  void draw_independent_set() {
    enum : uint8_t { kAlive, kWaiting, kMember, kOut };
    for (int64_t step = 0;; step += 2) {
      load_lots(input_, step, now_);
      before_ = now_;
      std::vector<int32_t> winners;
      for (int32_t v = 0; v < size(); ++v) {
        if (before_[v].state != kAlive) continue;
        const bool wins = std::ranges::none_of(input_.incoming[v], [&](const Arc& arc) {
          return before_[arc.node].state == kAlive && before_[arc.node].value < before_[v].value;
        });
        now_[v].state = wins ? kMember : kWaiting;
        if (wins) winners.push_back(v);
      }
      if (!end_step()) return;
      for (const int32_t winner : winners) {
        for (const Arc& arc : input_.outgoing[winner]) now_[arc.node].state = kOut;
      }
      for (Node& node : now_) {
        if (node.state == kWaiting) node.state = kAlive;
      }
      if (!end_step()) return;
    }
  }

 private:
  enum Colour : uint8_t { kWhite, kTop, kGrey, kBlack };

  int32_t size() const { return static_cast<int32_t>(now_.size()); }

  /// Whether it changed anything.
  bool end_step() {
    show_(before_, now_);
    const bool changed = before_ != now_;
    before_ = now_;
    return changed;
  }

  int32_t least_in(int state) const {
    int32_t least = -1;
    for (int32_t v = 0; v < size(); ++v) {
      if (now_[v].state == state && (least < 0 || now_[v].value < now_[least].value)) least = v;
    }
    return least;
  }

  void visit(int32_t u) {
    for (const auto& [v, weight] : input_.incoming[u]) {
      if (std::isnan(weight) || now_[v].state != kWhite) continue;
      now_[u].state = kGrey;
      now_[u].pointers[1] = v;
      end_step();
      now_[v].state = kTop;
      now_[v].pointers[0] = u;
      end_step();
      visit(v);
      now_[u].state = kTop;
      end_step();
    }
    now_[u].state = kBlack;
    end_step();
  }

  const Declaration& algorithm_;
  const Input& input_;
  const std::function<void(const Frame&, const Frame&)>& show_;
  Frame now_, before_;
};

}  // namespace

void trace(const Declaration& algorithm, const Input& input,
           const std::function<void(const Frame& before, const Frame& after)>& show) {
  Tracer tracer(algorithm, input, show);
  if (algorithm.name == "dfs") return tracer.search_in_depth();
  if (algorithm.name == "fast_mis") return tracer.draw_independent_set();
  algorithm.queue >= 0 ? tracer.grow_tree() : tracer.relax_in_rounds();
}

}  // namespace napgnn::reasoning::discrete
