#pragma once

// The edges of a data set as links: pairs of nodes that a relation joins, once.

#include <span>

#include "models/graph/encoding.hpp"

namespace napgnn {

/// The relations of a LinkEncoding count from 0. After them come the same ones, seen from their targets.
struct Link {
  int32_t source = 0, target = 0, relation = 0;

  Link reversed(int32_t relations) const {
    return {target, source, (relation + relations) % (2 * relations)};
  }
};

inline constexpr int32_t kNoRelation = -1;

/// For each edge: its place among the encoding's relations, or kNoRelation.
std::vector<int32_t> link_relations(const Dataset& data, const LinkEncoding& links);

/// The place of that name, which may be empty if there is one relation. Throws a UsageError if it has none.
int32_t relation_named(const LinkEncoding& links, const std::string& name);

struct MergedLinks {
  std::vector<int64_t> kept;  ///< For each edge that is left, its row before.
  int64_t loops = 0, repeats = 0;
};

/// Drops the mirrors, and of the encoding's relations the loops and all but one edge of each link: the first
/// by `priorities`, if there are any, and then by its inputs. The result does not depend on the edges' order.
MergedLinks merge_links(Dataset& data, const LinkEncoding& links,
                        std::span<const std::pair<int, double>> priorities = {});

/// The edges of the encoding's relations, as the file gave them.
std::vector<Link> links_in(const Dataset& data, const LinkEncoding& links);

/// Links, to be looked up from either end.
class KnownLinks {
 public:
  KnownLinks(std::span<const Link> links, const LinkEncoding& encoding);

  /// In the order of their targets.
  std::span<const Link> from(int32_t source, int32_t relation) const;
  bool contains(const Link& link) const;

 private:
  size_t mark_of(const Link& link) const;

  int32_t relations_;  ///< Those that differ: undirected ones are their own reverses.
  std::vector<Link> links_;
  std::vector<bool> marks_;  ///< A Bloom filter, which spares most random pairs a search's cache misses.
};

}  // namespace napgnn
