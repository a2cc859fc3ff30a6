#pragma once

// The false links that held-out ones are ranked against.

#include "models/links/link_graph.hpp"
#include "tasks/links/pair_table.hpp"

namespace napgnn {

struct Negatives {
  std::vector<Link> pairs;
  /// If above 0, each positive in turn has so many of them to itself. Otherwise all share them.
  int64_t each = 0;
};

/// For each of `links`, a uniform pair of its relation that is no loop. Only the nodes that `usable` marks
/// are drawn, or all if it is empty. A known link is drawn again, and if that keeps happening there is none
/// for it.
std::vector<Link> draw_negatives(const LinkGraph& graph, std::span<const Link> links, const KnownLinks& known,
                                 const std::vector<bool>& usable, Random random);

/// Those that a file has for the part, perhaps none. With columns t0, t1 ... and s0, s1 ..., a row is a
/// held-out link, and those are the nodes to put in place of its target and its source.
Negatives listed_negatives(const PairTable& table, Part part, std::span<const Link> positives,
                           const LinkGraph& graph);

}  // namespace napgnn
