#pragma once

#include "datasets/graph/types.hpp"
#include "models/links/links.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {

/// A user's table of pairs, with their ends found in a graph.
class PairTable {
 public:
  /// Of `source`, the options `encoding` and `relation` apply. A column of relations overrides the latter.
  PairTable(const std::string& path, const DataSource& source, const Dataset& graph, const Encoding& encoding,
            const Notify& notify);

  /// Its own ids, and its other columns.
  const Dataset& rows() const { return rows_; }
  /// An end that the graph lacks is negative.
  const std::vector<Link>& links() const { return links_; }

  /// The node with that id that could be the source of the relation, or its target. Negative if there is
  /// none.
  int32_t find(int32_t relation, bool is_target, const std::string& id) const;

  /// "the source '12'", for a row that has an unknown end.
  std::string unknown_end(int64_t row) const;

 private:
  Dataset rows_;
  NodesById nodes_;
  std::vector<LinkEncoding::Relation> relations_;
  std::vector<Link> links_;
};

}  // namespace napgnn
