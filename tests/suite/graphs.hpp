#pragma once

#include <string>
#include <vector>

#include "ops/graph.hpp"

namespace napgnn::test {

struct EdgeList {
  std::string name;
  int64_t num_senders = 0, num_receivers = 0;
  std::vector<int32_t> src, dst;

  int64_t size() const { return std::ssize(src); }
  Graph on(Backend& backend) const { return {backend, num_senders, num_receivers, src, dst}; }
};

/// Unsorted, with loops and parallel edges by chance. The last sender and the last receiver have no edges.
EdgeList random_edges(int64_t num_senders, int64_t num_receivers, int64_t num_edges, uint64_t seed);

/// Node 1 receives `hub_degree` more edges, and node 2 sends as many.
EdgeList hub_edges(int64_t num_nodes, int64_t hub_degree, uint64_t seed);

/// Every sender to receiver 0.
EdgeList star_edges(int64_t num_senders);

EdgeList sorted_by_receiver(const EdgeList& edges);

/// The shapes on which kernels break: empty, edgeless, bipartite, sorted, hubs, and many rows.
std::vector<EdgeList> awkward_graphs();

/// As training sees it: each pair both ways, and a loop at each node, sorted by receiver. An end is the node
/// of rank r with a chance proportional to r^-0.55, as in toy:power-law.
EdgeList power_law_edges(int64_t num_nodes, int64_t num_pairs);

}  // namespace napgnn::test
