#pragma once

#include "datasets/graph/labels.hpp"
#include "tasks/graph/options.hpp"
#include "tasks/graph/seen_rows.hpp"

namespace napgnn {

/// The labelled nodes, graphs or edges of one part, and the graphs that hold them. Both ascend.
struct PartMembers {
  std::vector<int64_t> rows, graphs;
};

using Parts = std::array<PartMembers, 3>;

/// Whether the data divides the rows of `level` itself.
bool has_own_split(const Dataset& data, Level level);

RowParts row_parts(const Split& split, int64_t count);

/// Of those of `rows` that have a time, as the data's settings ask.
Split split_in_time(const Dataset& data, Level level, std::vector<int64_t> rows);

/// The data set's own split number `options.split`; or, if it has none, one by time or else a seeded
/// 60/20/20. With `folds`, the labelled rows are dealt into that many, class by class: fold `split` is the
/// test part, and the next validates.
RowParts split_rows(const Dataset& data, const GraphOptions& options, int plan_version);

/// Where split_rows() takes them from, in a few words.
std::string split_origin(const Dataset& data, Level level, const GraphOptions& options);

/// Those of the rows that have a label.
Parts parts_of(const Dataset& data, const RowParts& rows);

}  // namespace napgnn
