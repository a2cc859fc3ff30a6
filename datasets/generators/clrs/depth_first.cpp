// Depth-first search, and the five algorithms that are built on it.

#include "datasets/generators/clrs/graphs.hpp"
#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

/// The step of every counter that hints show, which keeps their values small.
constexpr double kTick = 0.01;

/// The traversal, with its hints. An algorithm adds to it through the four hooks.
class Walk {
 public:
  enum Colour { kWhite, kGrey, kBlack };

  Walk(Trace& recorder, int num_nodes, bool show_root = true)
      : trace(recorder), n(num_nodes), colour(n, kWhite), below_(identity(n)) {
    trace.hint("color", categorical(Location::kNode, 3), &colour,
               "white: unseen; grey: open; black: finished");
    trace.hint("s_prev", kNodePointer, &below_, "the node below on the stack, or itself");
    trace.hint("s_last", kOneNode, &top_, "the top of the stack");
    if (show_root) trace.hint("s", kOneNode, &root, "the root of the current tree");
    trace.hint("u", kOneNode, &u, "the node being explored");
    trace.hint("v", kOneNode, &v, "how far the scan of its edges has come");
  }
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  virtual ~Walk() = default;

  void walk(const Adjacency& graph, int start) {
    root = u = v = top_ = start;
    trace.frame();
    colour[u] = kGrey;
    enter();
    while (true) {
      if (find_white_neighbor(graph)) {
        colour[v] = kGrey;
        below_[v] = u;
        top_ = v;
        descend();
        trace.frame();
        u = v;
        enter();
        continue;
      }
      colour[u] = kBlack;
      finish();
      trace.frame();
      if (u == root) return;
      u = top_ = std::exchange(below_[u], u);
    }
  }

  /// Walks from each of `starts` that no earlier walk reached.
  void walk_all(const Adjacency& graph, const std::vector<int>& starts) {
    for (const int start : starts) {
      if (colour[start] == kWhite) walk(graph, start);
    }
  }

 protected:
  virtual void enter() {}    // u is explored for the first time.
  virtual void descend() {}  // v becomes a child of u.
  virtual void seen() {}     // The scan of u passes v, which is not white.
  virtual void finish() {}   // u has turned black.

  Trace& trace;
  const int n;
  std::vector<int> colour;
  int root = 0, u = 0, v = 0;

 private:
  /// The benchmark scans from the first edge again on every return to u, and ends a failed scan on the last
  /// node.
  bool find_white_neighbor(const Adjacency& graph) {
    for (const Arc& arc : graph.from(u)) {
      v = arc.to;
      if (colour[v] == kWhite) return true;
      seen();
    }
    v = n - 1;
    return false;
  }

  std::vector<int> below_;
  int top_ = 0;
};

/// A walk that stamps when each node is found and finished.
class TimedWalk : public Walk {
 public:
  TimedWalk(Trace& recorder, int num_nodes) : Walk(recorder, num_nodes), found(n), finished(n) {
    trace.hint("d", kNodeScalar, &found, "when the node was found");
    trace.hint("f", kNodeScalar, &finished, "when it was finished");
    trace.hint("time", kGraphScalar, &time_, "the clock, in steps of 0.01");
  }

 protected:
  void enter() override {
    found[u] = tick();
    trace.frame();
  }
  void finish() override { finished[u] = tick(); }

  double tick() { return time_ += kTick; }

  std::vector<double> found, finished;

 private:
  double time_ = 0;
};

class Forest : public TimedWalk {
 public:
  Forest(Trace& recorder, int num_nodes) : TimedWalk(recorder, num_nodes), parent(identity(n)) {
    trace.hint("pi_h", kNodePointer, &parent, "the node's parent in the forest so far");
  }

  std::vector<int> parent;

 protected:
  void descend() override { parent[v] = u; }
};

/// A forest with the earliest time that each subtree can reach by one edge that is not in the tree.
class LowPoints : public Forest {
 public:
  LowPoints(Trace& recorder, const Adjacency& graph)
      : Forest(recorder, graph.num_nodes()), low(n), graph_(graph) {
    trace.hint("low", kNodeScalar, &low, "the earliest time found that the node's subtree has an edge to");
  }

 protected:
  virtual void close_child(int child) = 0;

  void enter() override {
    low[u] = found[u] = tick();
    trace.frame();
  }

  void seen() override {
    if (v == parent[u]) return;
    low[u] = std::min(low[u], found[v]);
    trace.frame();
  }

  void finish() override {
    Forest::finish();
    for (const Arc& arc : graph_.from(u)) {
      if (arc.to == u || parent[arc.to] != u) continue;
      low[u] = std::min(low[u], low[arc.to]);
      close_child(arc.to);
    }
  }

  std::vector<double> low;

 private:
  const Adjacency& graph_;
};

class CutNodes : public LowPoints {
 public:
  CutNodes(Trace& recorder, const Adjacency& graph) : LowPoints(recorder, graph), is_cut(n), children_(n) {
    trace.hint("child_cnt", kNodeScalar, &children_, "the node's children, in steps of 0.01");
    trace.hint("is_cut_h", kNodeMask, &is_cut, "the cut nodes found so far");
  }

  std::vector<int> is_cut;

 private:
  void descend() override {
    LowPoints::descend();
    children_[u] += kTick;
  }

  void close_child(int child) override {
    if (u == root ? children_[u] > kTick : low[child] >= found[u]) is_cut[u] = 1;
  }

  std::vector<double> children_;
};

class Bridges : public LowPoints {
 public:
  Bridges(Trace& recorder, const Adjacency& graph) : LowPoints(recorder, graph), is_bridge(graph.mask()) {
    for (int& cell : is_bridge.cells) --cell;  // Pairs that are not edges are ignored.
    trace.hint("is_bridge_h", kEdgeMask, &is_bridge.cells, "the bridges found so far");
  }

  Square<int> is_bridge;

 private:
  void close_child(int child) override {
    if (low[child] > found[u]) is_bridge(u, child) = is_bridge(child, u) = 1;
  }
};

/// Puts each finished node at the head of a list.
class TopologicalOrder : public Walk {
 public:
  TopologicalOrder(Trace& recorder, int num_nodes, bool show_root)
      : Walk(recorder, num_nodes, show_root), next(identity(n)) {
    trace.hint("topo_h", kNodePointer, &next, "the node after each in the order so far");
    trace.hint("topo_head_h", kOneNode, &head, "the first node of that order");
  }

  std::vector<int> next;
  int head = 0;

 private:
  void enter() override {
    if (u == root) trace.frame();
  }

  void finish() override {
    if (colour[head] == kBlack) next[u] = head;
    head = u;
  }
};

/// Kosaraju's algorithm: a second pass, against the edges, from the nodes that the first finished last.
class Components : public TimedWalk {
 public:
  Components(Trace& recorder, const Adjacency& graph)
      : TimedWalk(recorder, graph.num_nodes()), component_(identity(n)), reversed_(transposed(graph.mask())) {
    trace.hint("scc_id_h", kNodePointer, &component_, "the root of the node's component, once found");
    trace.hint("A_t", kEdgeMask, &reversed_.cells, "adj, transposed; it never changes");
    trace.hint("phase", kGraphMask, &second_pass_, "0 in the first pass, 1 in the pass against the edges");
  }

  const std::vector<int>& find(const Adjacency& graph) {
    walk_all(graph, identity(n));
    second_pass_ = 1;
    std::fill(colour.begin(), colour.end(), kWhite);
    walk_all(Adjacency(transposed(graph.weights())), descending(finished));
    return component_;
  }

 private:
  void enter() override {
    if (second_pass_ != 0) component_[u] = root;
    if (second_pass_ == 0 || u == root) TimedWalk::enter();
  }

  std::vector<int> component_;
  Square<int> reversed_;
  int second_pass_ = 0;
};

Adjacency started(Recorder& trace, Adjacency graph) {
  trace.start_dense(graph);
  return graph;
}

void articulation_points(Recorder& trace, Sampler& draw) {
  const Adjacency graph = started(trace, draw.undirected(false));
  CutNodes search(trace, graph);
  search.walk_all(graph, identity(draw.size));
  trace.output("is_cut", kNodeMask, search.is_cut, "the nodes whose removal splits a component");
}

void bridges(Recorder& trace, Sampler& draw) {
  const Adjacency graph = started(trace, draw.undirected(false));
  Bridges search(trace, graph);
  search.walk_all(graph, identity(draw.size));
  trace.output("is_bridge", kEdgeMask, search.is_bridge.cells, "the edges whose removal splits a component");
}

void topological_sort(Recorder& trace, Sampler& draw) {
  const Adjacency graph = started(trace, draw.acyclic(false));
  TopologicalOrder order(trace, draw.size, true);
  order.walk_all(graph, identity(draw.size));
  trace.output("topo", kNodePointer, order.next,
               "the node after each in the order; the last points to itself");
  trace.output("topo_head", kOneNode, order.head, "the first node of the order");
}

void dag_shortest_paths(Recorder& trace, Sampler& draw) {
  const Adjacency graph = started(trace, draw.acyclic(true));
  const int source = draw.source();
  input_source(trace, source);
  TopologicalOrder order(trace, draw.size, false);
  std::vector<int> pi = identity(draw.size);
  std::vector<double> distance(draw.size);
  std::vector<int> reached(draw.size);
  int relaxing = 0;
  trace.hint("pi_h", kNodePointer, &pi, "the best parent so far");
  trace.hint("d", kNodeScalar, &distance, "the shortest distance so far");
  trace.hint("mark", kNodeMask, &reached, "the nodes that have a distance");
  trace.hint("phase", kGraphMask, &relaxing, "0 while sorting, 1 while relaxing edges");

  order.walk(graph, source);
  relaxing = 1;
  reached[source] = 1;
  trace.frame();
  while (order.next[order.head] != order.head) {
    const int u = order.head;
    for (const auto& [v, weight] : graph.from(u)) {
      if (reached[v] != 0 && distance[u] + weight >= distance[v]) continue;
      distance[v] = distance[u] + weight;
      pi[v] = u;
      reached[v] = 1;
    }
    order.head = order.next[u];
    trace.frame();
  }
  trace.output("pi", kNodePointer, pi, kShortestPathMeaning);
}

void strongly_connected_components(Recorder& trace, Sampler& draw) {
  const Adjacency graph = started(trace, draw.communities());
  Components components(trace, graph);
  trace.output("scc_id", kNodePointer, components.find(graph),
               "the node of its component that the first pass finished last");
}

}  // namespace

void dfs(Trace& trace, const Adjacency& graph) {
  Forest forest(trace, graph.num_nodes());
  forest.walk_all(graph, identity(graph.num_nodes()));
  trace.output("pi", kNodePointer, forest.parent, "the node's parent in the depth-first forest, or itself");
}

std::vector<Recipe> depth_first_recipes() {
  const auto three_a_node = [](Extent e) { return 3 * e.n; };
  const auto with_rescans = [](Extent e) { return 3 * e.n + 2 * e.p * e.p * e.edges; };
  return {
      {.name = "dfs",
       .summary = "depth-first search",
       .run = [](Recorder& trace, Sampler& draw) { dfs(trace, started(trace, draw.directed())); },
       .frames = three_a_node,
       .edge_probability = 0.5},
      {.name = "articulation_points",
       .summary = "finds the nodes that hold a graph together",
       .run = articulation_points,
       .frames = with_rescans,
       .edge_probability = 0.2},
      {.name = "bridges",
       .summary = "finds the edges that hold a graph together",
       .run = bridges,
       .frames = with_rescans,
       .edge_probability = 0.2},
      {.name = "topological_sort",
       .summary = "orders an acyclic graph along its edges",
       .run = topological_sort,
       .frames = three_a_node,
       .edge_probability = 0.5},
      {.name = "dag_shortest_paths",
       .summary = "shortest paths from a source in an acyclic graph",
       .run = dag_shortest_paths,
       .frames = three_a_node,
       .edge_probability = 0.5},
      {.name = "strongly_connected_components",
       .summary = "finds the sets of nodes that all reach each other",
       .run = strongly_connected_components,
       .frames = [](Extent e) { return 6 * e.n; },
       .min_size = 4,
       .edge_probability = 0.5},
  };
}

}  // namespace napgnn::clrs
