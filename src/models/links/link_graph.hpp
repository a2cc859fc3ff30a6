#pragma once

#include <map>

#include "models/graph/neighborhoods.hpp"
#include "models/links/links.hpp"

namespace napgnn {

/// Negative if the node is none of them.
inline int64_t place_among(const std::vector<int32_t>& candidates, int32_t node) {
  const auto found = std::ranges::lower_bound(candidates, node);
  return found != candidates.end() && *found == node ? found - candidates.begin() : -1;
}

/// The graph whose edges carry a link model's messages, with what decoders and heuristics ask of it.
class LinkGraph {
 public:
  /// From encode_for(), or made likewise.
  LinkGraph(EncodedGraphs graphs, const LinkEncoding& links);
  LinkGraph(const LinkGraph&) = delete;
  LinkGraph& operator=(const LinkGraph&) = delete;

  const EncodedGraphs& inputs() const { return inputs_; }
  const Dataset& data() const { return inputs_.data(); }
  const LinkEncoding& links() const { return links_; }
  const KnownLinks& known() const { return known_; }
  int32_t num_relations() const { return static_cast<int32_t>(links_.relations.size()); }
  /// Edges that it hides make no common neighbours.
  Neighborhoods& neighborhoods() { return neighborhoods_; }

  /// The nodes that may be targets of the relation, ascending. Relations with one type of target share a
  /// list.
  const std::vector<int32_t>& candidates(int32_t relation) const { return *candidates_[relation]; }
  const std::vector<int32_t>& sources(int32_t relation) const {
    return candidates(Link{0, 0, relation}.reversed(num_relations()).relation);
  }

  /// The number of different nodes that it has an edge with, whatever the direction and the relation.
  int32_t degree(int32_t node) const { return degrees_[node]; }
  /// Those nodes, ascending, in place of what `found` held.
  void neighbors(int32_t node, std::vector<int32_t>& found) const;
  void common_neighbors(const Link& pair, std::vector<int32_t>& found) const;

  /// Calls visit(the middle node, the last) for each path of two edges from `source`.
  template <class Visit>
  void for_each_two_hops(int32_t source, const Visit& visit) const {
    std::vector<int32_t> near;
    std::vector<int32_t> far;
    neighbors(source, near);
    for (const int32_t middle : near) {
      neighbors(middle, far);
      for (const int32_t last : far) visit(middle, last);
    }
  }
  /// Of the node's prepared edges, hidden or not: a part of the data's `src`.
  std::span<const int32_t> senders(int32_t node) const;

  /// The prepared edges between the link's ends that have its relation: those that it became or, with
  /// `either_way`, those of its reverse too.
  void append_edges_of(const Link& link, bool either_way, std::vector<int64_t>& edges) const;

  /// Pairs on the host, whose nodes can be numbered anew.
  struct Pairs {
    std::vector<int32_t> src, dst, relations;
    std::vector<int32_t> common, common_pairs;
    std::vector<float> common_weights;

    PairBatch on(Backend& backend, int64_t nodes) const;
  };
  Pairs pairs(std::span<const Link> links, bool with_common_neighbors) const;

 private:
  /// By an edge that is not hidden.
  bool hears(int32_t node, int32_t sender) const;

  EncodedGraphs inputs_;
  LinkEncoding links_;
  KnownLinks known_;
  Neighborhoods neighborhoods_;
  std::vector<int32_t> relations_;  ///< Of the prepared edges.
  std::vector<int32_t> degrees_;
  std::map<std::string, std::vector<int32_t>> nodes_by_type_;
  std::vector<const std::vector<int32_t>*> candidates_;
};

}  // namespace napgnn
