#pragma once

// Which edges are the links to predict, and their parts.

#include "models/links/links.hpp"
#include "tasks/graph/parts.hpp"

namespace napgnn {

/// From the data's types, and from the options `relation` and `directed`.
LinkEncoding choose_links(const Dataset& data, const GraphOptions& options);

struct LinkSplit {
  Dataset data;  ///< In the order of its ids, with its links merged.
  LinkEncoding links;
  RowParts parts;  ///< Of its edges. One with no part carries messages, and is neither trained on nor scored.
  bool holds_out_reverses = false;  ///< No held-out link has its reverse among the messages.
  bool all_seen = false;            ///< It has the very links that the model had.
  PlanTable table;

  std::vector<Link> links_of(Part part) const;
};

/// By the data's own split, by time, or else by the seed. A link that is listed in several parts belongs to
/// the first. With `seen`, the links that the model trained or validated on keep those parts.
LinkSplit split_links(Dataset data, const LinkEncoding& links, const GraphOptions& options,
                      const SeenRows* seen);

}  // namespace napgnn
