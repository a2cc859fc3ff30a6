// Breadth-first search, shortest paths and spanning trees.

#include "datasets/generators/clrs/graphs.hpp"

#include <queue>

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

enum class Priority { kPathLength, kEdgeWeight };

/// Grows a tree from the source by always taking the queued node of least priority: Dijkstra's algorithm, or
/// Prim's.
void grow_tree(Trace& trace, const Adjacency& graph, int source, Priority priority) {
  const bool paths = priority == Priority::kPathLength;
  const int n = graph.num_nodes();
  std::vector<int> pi = identity(n);
  std::vector<double> key(n);
  std::vector<int> done(n);
  std::vector<int> queued(n);
  int u = source;
  input_source(trace, source);
  trace.hint("pi_h", kNodePointer, &pi, "the best parent so far");
  trace.hint(paths ? "d" : "key", kNodeScalar, &key,
             paths ? "the shortest distance so far" : "the lightest edge to the tree so far");
  trace.hint("mark", kNodeMask, &done, "the nodes in the tree");
  trace.hint("in_queue", kNodeMask, &queued, "the nodes next to the tree");
  trace.hint("u", kOneNode, &u, "the node just added");

  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(0, source);
  queued[source] = 1;
  trace.frame();
  while (!queue.empty()) {
    u = queue.top().second;
    queue.pop();
    if (done[u] != 0) continue;  // Left behind when its key fell.
    done[u] = 1;
    queued[u] = 0;
    for (const auto& [v, weight] : graph.from(u)) {
      const double offer = paths ? key[u] + weight : weight;
      if (done[v] != 0 || (queued[v] != 0 && offer >= key[v])) continue;
      key[v] = offer;
      pi[v] = u;
      queued[v] = 1;
      queue.emplace(offer, v);
    }
    trace.frame();
  }
  trace.output("pi", kNodePointer, pi,
               paths ? kShortestPathMeaning : "the node's parent in the minimum spanning tree, or itself");
}

void floyd_warshall(Trace& trace, const Adjacency& graph) {
  const int n = graph.num_nodes();
  Square<int> pi(n);
  for (int i = 0; i < n; ++i) std::fill_n(&pi(i, 0), n, i);
  Square<double> distance = graph.weights();
  Square<int> reached = graph.mask();
  int k = 0;
  trace.hint("Pi_h", kEdgePointer, &pi.cells, "the node before j on the best path from i so far");
  trace.hint("D", kEdgeScalar, &distance.cells, "the length of that path");
  trace.hint("msk", kEdgeMask, &reached.cells, "the pairs that have a path");
  trace.hint("k", kOneNode, &k, "the node that paths may pass through next");
  // Round k cannot improve row k or column k, so the tables are updated in place.
  for (k = 0; k < n; ++k) {
    trace.frame();
    for (int i = 0; i < n; ++i) {
      if (reached(i, k) == 0) continue;
      for (int j = 0; j < n; ++j) {
        const double through = distance(i, k) + distance(k, j);
        if (reached(k, j) == 0 || (reached(i, j) != 0 && through >= distance(i, j))) continue;
        distance(i, j) = through;
        pi(i, j) = pi(k, j);
        reached(i, j) = 1;
      }
    }
  }
  trace.output("Pi", kEdgePointer, pi.cells, "the node before j on the shortest path from i, or i");
}

/// One end of an edge on its way to the root of its set.
struct Climb {
  explicit Climb(int num_nodes) : on_path(num_nodes) {}

  void start_at(int end) {
    for (const int passed : path) on_path[passed] = 0;
    path = {end};
    node = root = end;
    on_path[end] = 1;
  }

  /// Goes up one level, and compresses the path so far. False at the root.
  bool step(std::vector<int>& parent) {
    if (parent[root] == root) return false;
    root = parent[root];
    for (const int passed : path) parent[passed] = root;
    path.push_back(root);
    on_path[root] = 1;
    return true;
  }

  int node = 0, root = 0;
  std::vector<int> path, on_path;
};

void mst_kruskal(Trace& trace, const Adjacency& graph) {
  enum Phase { kJoin, kFindU, kFindV };
  const int n = graph.num_nodes();
  Square<int> in_tree(n);
  std::vector<int> parent = identity(n);
  Climb u(n);
  Climb v(n);
  int phase = kJoin;
  trace.hint("in_mst_h", kEdgeMask, &in_tree.cells, "the edges chosen so far");
  trace.hint("pi", kNodePointer, &parent, "the node's parent in the union-find forest");
  trace.hint("u", kOneNode, &u.node, "the lower end of the current edge");
  trace.hint("v", kOneNode, &v.node, "its higher end");
  trace.hint("root_u", kOneNode, &u.root, "how far the climb from u has come");
  trace.hint("root_v", kOneNode, &v.root, "how far the climb from v has come");
  trace.hint("mask_u", kNodeMask, &u.on_path, "the nodes on the climb from u");
  trace.hint("mask_v", kNodeMask, &v.on_path, "the nodes on the climb from v");
  trace.hint("phase", categorical(Location::kGraph, 3), &phase,
             "joining, climbing from u or climbing from v");

  std::vector<Edge> edges;
  std::vector<double> weights;
  for (int node = 0; node < n; ++node) {
    for (const Arc& arc : graph.from(node)) {
      if (arc.to <= node) continue;
      edges.push_back({node, arc.to});
      weights.push_back(arc.weight);
    }
  }
  trace.frame();
  for (const int edge : ascending(weights)) {
    u.start_at(edges[edge].u);
    v.start_at(edges[edge].v);
    phase = kFindU;
    trace.frame();
    while (u.step(parent)) trace.frame();
    phase = kFindV;
    while (v.step(parent)) trace.frame();
    if (u.root != v.root) {
      in_tree(u.node, v.node) = in_tree(v.node, u.node) = 1;
      parent[std::min(u.root, v.root)] = std::max(u.root, v.root);
    }
    phase = kJoin;
    trace.frame();
  }
  trace.output("in_mst", kEdgeMask, in_tree.cells, "the edges of the minimum spanning forest");
}

auto from_source(void (*algorithm)(Trace&, const Adjacency&, int), bool weighted,
                 GraphShape shape = GraphShape::kEither) {
  return [=](Recorder& trace, Sampler& draw) {
    const Adjacency graph = draw.undirected(weighted, shape);
    trace.start_dense(graph);
    algorithm(trace, graph, draw.source());
  };
}

auto on_weighted_graph(void (*algorithm)(Trace&, const Adjacency&), GraphShape shape) {
  return [=](Recorder& trace, Sampler& draw) {
    const Adjacency graph = draw.undirected(true, shape);
    trace.start_dense(graph);
    algorithm(trace, graph);
  };
}

}  // namespace

void bfs(Trace& trace, const Adjacency& graph, int source) {
  std::vector<int> reached(graph.num_nodes());
  std::vector<int> pi = identity(graph.num_nodes());
  input_source(trace, source);
  trace.hint("reach_h", kNodeMask, &reached, "the nodes reached so far");
  trace.hint("pi_h", kNodePointer, &pi, "their parents");
  reached[source] = 1;
  std::vector<int> frontier = {source};
  while (!frontier.empty()) {
    trace.frame();
    std::vector<int> next;
    for (const int u : frontier) {
      for (const Arc& arc : graph.from(u)) {
        if (reached[arc.to] != 0) continue;
        reached[arc.to] = 1;
        pi[arc.to] = u;
        next.push_back(arc.to);
      }
    }
    std::sort(next.begin(), next.end());
    frontier = std::move(next);
  }
  trace.output("pi", kNodePointer, pi, "the lowest-numbered neighbour one hop nearer the source, or itself");
}

void bellman_ford(Trace& trace, const Adjacency& graph, int source) {
  const int n = graph.num_nodes();
  std::vector<int> pi = identity(n);
  std::vector<double> distance(n);
  std::vector<int> reached(n);
  input_source(trace, source);
  trace.hint("pi_h", kNodePointer, &pi, "the best parent so far");
  trace.hint("d", kNodeScalar, &distance, "the shortest distance so far");
  trace.hint("msk", kNodeMask, &reached, "the nodes reached so far");
  reached[source] = 1;
  while (true) {
    trace.frame();
    const std::vector<double> distance_before = distance;
    const std::vector<int> reached_before = reached;
    for (int u = 0; u < n; ++u) {
      if (reached_before[u] == 0) continue;
      for (const auto& [v, weight] : graph.from(u)) {
        const double offer = distance_before[u] + weight;
        if (reached[v] != 0 && offer >= distance[v]) continue;
        distance[v] = offer;
        pi[v] = u;
        reached[v] = 1;
      }
    }
    if (distance == distance_before && reached == reached_before) break;
  }
  trace.output("pi", kNodePointer, pi, kShortestPathMeaning);
}

void dijkstra(Trace& trace, const Adjacency& graph, int source) {
  grow_tree(trace, graph, source, Priority::kPathLength);
}

void mst_prim(Trace& trace, const Adjacency& graph, int source) {
  grow_tree(trace, graph, source, Priority::kEdgeWeight);
}

std::vector<Recipe> graph_recipes() {
  return {
      {.name = "bfs",
       .summary = "breadth-first search",
       .run = from_source(bfs, false),
       .frames = [](Extent e) { return e.depth + 1; },
       .edge_probability = 0.5},
      {.name = "bellman_ford",
       .summary = "shortest paths from a source, by relaxing all edges in rounds",
       .run = from_source(bellman_ford, true),
       .frames = [](Extent e) { return 2 * e.depth; },
       .edge_probability = 0.5},
      {.name = "dijkstra",
       .summary = "shortest paths from a source, the nearest node first",
       .run = from_source(dijkstra, true),
       .edge_probability = 0.5},
      {.name = "mst_prim",
       .summary = "a minimum spanning tree, grown from a source",
       .run = from_source(mst_prim, true, GraphShape::kUndirected),
       .edge_probability = 0.5},
      {.name = "floyd_warshall",
       .summary = "shortest paths between all pairs",
       .run = on_weighted_graph(floyd_warshall, GraphShape::kEither),
       .edge_probability = 0.5},
      {.name = "mst_kruskal",
       .summary = "a minimum spanning forest, the lightest edge first",
       .run = on_weighted_graph(mst_kruskal, GraphShape::kUndirected),
       .frames = [](Extent e) { return 1 + 2.5 * e.p * e.p * e.edges; },
       .edge_probability = 0.2},
  };
}

}  // namespace napgnn::clrs
