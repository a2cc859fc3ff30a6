#pragma once

// The graph algorithms that run on dense and sparse samples alike. The caller has started the trace. Apart
// from recording the frames, none does work for pairs of nodes that are not edges.

#include "datasets/generators/clrs/adjacency.hpp"
#include "napgnn/trace.hpp"

namespace napgnn::clrs {

void bfs(Trace& trace, const Adjacency& graph, int source);
void dfs(Trace& trace, const Adjacency& graph);
void bellman_ford(Trace& trace, const Adjacency& graph, int source);
void dijkstra(Trace& trace, const Adjacency& graph, int source);
void mst_prim(Trace& trace, const Adjacency& graph, int source);

inline void input_source(Trace& trace, int source) { trace.input("s", kOneNode, source, "the source"); }

inline constexpr const char* kShortestPathMeaning = "the node before each on its shortest path, or itself";

}  // namespace napgnn::clrs
