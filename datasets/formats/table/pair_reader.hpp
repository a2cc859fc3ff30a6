#pragma once

#include <future>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/table/table.hpp"

namespace napgnn {

/// The fast path of an edge table, for lines that are just two plainly written small integers: most of a
/// large edge list. A second thread reads the second half of a large file ahead.
class PairReader {
 public:
  PairReader(const TextFile& file, char delimiter, GraphBuilder& graph);

  /// Adds such lines to the graph, and moves `records` past them.
  void take(Records& records);

 private:
  struct Ahead {
    std::vector<int32_t> src, dst;
    size_t end = 0;
  };

  /// Calls add(src, dst) for lines from `cursor` until one ends at `limit` or later. Returns the new cursor.
  template <class Add>
  size_t scan(size_t cursor, size_t limit, const Add& add) const;

  std::string_view text_;
  char delimiter_;
  uint64_t bound_;
  GraphBuilder& graph_;
  size_t middle_ = std::string_view::npos;
  std::future<Ahead> ahead_;
};

}  // namespace napgnn
