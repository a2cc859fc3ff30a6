#include "datasets/generators/clrs/distributed.hpp"

#include "datasets/generators/clrs/graphs.hpp"

namespace napgnn::salsa {
namespace {

using clrs::Adjacency;
using clrs::Arc;

/// For each arc, the index of the one that goes back.
std::vector<int64_t> reverse_arcs(const Adjacency& graph) {
  std::vector<int64_t> reverse(graph.arcs().size());
  std::vector<int64_t> next = graph.offsets();  // Arcs ascend, so each node meets its own in order.
  for (size_t i = 0; i < reverse.size(); ++i) reverse[i] = next[graph.arcs()[i].to]++;
  return reverse;
}

int most_hops(const Adjacency& graph, int source) {
  std::vector<int> hops(graph.num_nodes(), -1);
  std::vector<int> reached = {source};
  hops[source] = 0;
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Arc& arc : graph.from(reached[next])) {
      if (hops[arc.to] >= 0) continue;
      hops[arc.to] = hops[reached[next]] + 1;
      reached.push_back(arc.to);
    }
  }
  return hops[reached.back()];
}

class FloodAndEcho {
 public:
  FloodAndEcho(Trace& trace, const Adjacency& graph, int source)
      : trace_(trace), graph_(graph), source_(source), reverse_(reverse_arcs(graph)) {
    for (auto* of_nodes : {&now_.visited, &now_.echoing, &now_.flood, &now_.echo, &now_.leaf}) {
      of_nodes->resize(graph.num_nodes());
    }
    now_.tree.resize(graph.arcs().size());
    trace.hint("visited_h", kNodeMask, &now_.visited, "the nodes that have passed the flood on");
    trace.hint("msgphase_h", kNodeMask, &now_.echoing,
               "the nodes that have turned from the flood to the echo");
    trace.hint("floodstate_h", kNodeScalar, &now_.flood, "the hops that the flood took to the node");
    trace.hint("echostate_h", kNodeScalar, &now_.echo, "the most hops that the node has heard of");
    trace.hint("tree_h", kEdgeMask, &now_.tree, "the edges that carried the flood and await the echo");
    trace.hint("leaf_h", kNodeMask, &now_.leaf, "the nodes that have sent their echo");
    trace.hint("eccentricity_h", kGraphScalar, &now_.echo[source],
               "the most hops that the source has heard of");
  }

  int run() {
    for (bool done = false; !done;) {
      std::vector<int> sent(graph_.num_nodes());
      done = send(sent);
      receive(sent);
      trace_.frame();
    }
    return now_.echo[source_];
  }

 private:
  struct State {
    std::vector<int> visited, echoing, flood, echo, leaf, tree;
  };

  /// All nodes act at once, on the state that the round began with. True if the source has its answer.
  bool send(std::vector<int>& sent) {
    const State before = now_;
    for (int v = 0; v < graph_.num_nodes(); ++v) {
      if (before.echoing[v] == 0) {
        if (before.visited[v] == 0 && (v == source_ || before.flood[v] > 0)) pass_flood(before, v, sent);
      } else if (before.leaf[v] == 0 && awaits_nothing(before, v)) {
        if (v == source_) return true;
        now_.leaf[v] = 1;
        report(before, v, before.echo[v]);
      }
    }
    return false;
  }

  void pass_flood(const State& before, int v, std::vector<int>& sent) {
    now_.visited[v] = 1;
    bool passed = false;
    for (const Arc& arc : graph_.from(v)) {
      if (arc.to == v || before.visited[arc.to] != 0) continue;
      sent[arc.to] = std::max(sent[arc.to], before.flood[v] + 1);
      now_.tree[graph_.index_of(arc)] = 1;
      passed = true;
    }
    if (!passed) turn_back(before, v);
  }

  void receive(const std::vector<int>& sent) {
    for (int v = 0; v < graph_.num_nodes(); ++v) {
      if (sent[v] == 0) continue;
      if (now_.visited[v] == 0) {
        now_.flood[v] = sent[v];
      } else if (awaits_nothing(now_, v)) {
        turn_back(now_, v);
      }
    }
  }

  /// Two nodes at the same distance flood each other, and neither waits for the other's echo.
  bool awaits_nothing(const State& state, int v) const {
    for (const Arc& arc : graph_.from(v)) {
      const int64_t index = graph_.index_of(arc);
      if (state.tree[index] != 0 && state.tree[reverse_[index]] == 0) return false;
    }
    return true;
  }

  void turn_back(const State& state, int v) {
    now_.leaf[v] = now_.echoing[v] = 1;
    now_.echo[v] = state.flood[v];
    report(state, v, state.flood[v]);
  }

  void report(const State& state, int v, int hops) {
    for (const Arc& arc : graph_.from(v)) {
      const int64_t incoming = reverse_[graph_.index_of(arc)];
      if (state.visited[arc.to] == 0 || state.tree[incoming] == 0) continue;
      now_.tree[incoming] = 0;
      now_.echoing[arc.to] = 1;
      now_.echo[arc.to] = std::max(now_.echo[arc.to], hops);
    }
  }

  Trace& trace_;
  const Adjacency& graph_;
  int source_;
  std::vector<int64_t> reverse_;
  State now_;
};

}  // namespace

void fast_mis(clrs::Recorder& trace, const Adjacency& graph, clrs::Sampler& draw) {
  const int n = graph.num_nodes();
  std::vector<double> lot;
  std::vector<int> living_edge(graph.arcs().size());
  std::vector<int> alive(n, 1);
  std::vector<int> in_set(n);
  int phase = 0;
  trace.changing_input("randomness", kNodeScalar, &lot,
                       "the number that the node drew in this frame's round");
  trace.hint("Ain_h", kEdgeMask, &living_edge, "the edges between living nodes");
  trace.hint("alive_h", kNodeMask, &alive, "the nodes neither in the set nor next to it");
  trace.hint("inmis_h", kNodeMask, &in_set, "the set so far");
  trace.hint("phase_h", kGraphMask, &phase, "0 once the numbers are drawn, 1 once the winners have joined");

  const auto update_edges = [&] {
    for (int v = 0; v < n; ++v) {
      for (const Arc& arc : graph.from(v))
        living_edge[graph.index_of(arc)] = arc.to != v ? alive[v] * alive[arc.to] : 0;
    }
  };
  const auto wins = [&](int v) {
    for (const Arc& arc : graph.from(v)) {
      if (alive[arc.to] != 0 && std::pair(lot[arc.to], v) < std::pair(lot[v], arc.to)) return false;
    }
    return alive[v] != 0;
  };
  update_edges();
  while (std::find(alive.begin(), alive.end(), 1) != alive.end()) {
    lot = draw.keys();
    for (double& one : lot) one = draw.stored(one);
    phase = 0;
    trace.frame();
    std::vector<int> winners;
    for (int v = 0; v < n; ++v) {
      if (wins(v)) winners.push_back(v);
    }
    for (const int v : winners) {
      in_set[v] = 1;
      for (const Arc& arc : graph.from(v)) alive[arc.to] = 0;  // Its loop takes the winner too.
    }
    update_edges();
    phase = 1;
    trace.frame();
  }
  trace.output("inmis", kNodeMask, in_set, "a maximal independent set");
}

void eccentricity(Trace& trace, const Adjacency& graph, int source, const Adjacency* followed) {
  clrs::input_source(trace, source);
  FloodAndEcho flood(trace, graph, source);
  trace.frame();
  trace.output("eccentricity", kGraphScalar, followed != nullptr ? most_hops(*followed, source) : flood.run(),
               "the most hops from the source to any node");
}

}  // namespace napgnn::salsa
