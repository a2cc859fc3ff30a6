#pragma once

#include "core/fail.hpp"
#include "datasets/graph/labels.hpp"
#include "train/task.hpp"

namespace napgnn {

/// The labelled nodes or graphs of one part, and the graphs that hold them. Both ascend.
struct PartMembers {
  std::vector<int64_t> rows, graphs;
};

using Parts = std::array<PartMembers, 3>;

/// The data set's own split number `split`; or, if it has none, a seeded 60/20/20. With `folds`, the
/// labelled rows are dealt into that many, class by class: fold `split` is the test part, and the next
/// validates.
Parts split_parts(const Dataset& data, Label label, const TrainOptions& options, const Notify& notify);

/// Everything that is labelled, as the test part.
Parts all_as_test(const Dataset& data, Label label);

}  // namespace napgnn
