#include "tasks/graph/parts.hpp"

#include <algorithm>

#include "datasets/transforms/splits.hpp"

namespace napgnn {
namespace {

Split fold_split(const Dataset& data, const GraphOptions& options, int plan_version) {
  const Label label = require_label(data);
  const int64_t folds = options.folds;
  std::vector<int64_t> rows = shuffled_labelled_rows(data, options.seed, plan_version);
  if (folds < 3 || folds > std::ssize(rows))
    fail_usage("--folds is ", folds, "; expected at least 3, and no more than the ", rows.size(), " labels");
  if (options.split >= folds)
    fail_usage("--split is ", options.split, ", but the folds run from 0 to ", folds - 1);
  if (label.column->categorical) {
    const auto& codes = label.column->codes;
    std::stable_sort(rows.begin(), rows.end(), [&](int64_t a, int64_t b) { return codes[a] < codes[b]; });
  }
  Split split = {.level = label.level};
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const int64_t after_test = (i + folds - options.split) % folds;
    (after_test == 0 ? split.test : after_test == 1 ? split.val : split.train).push_back(rows[i]);
  }
  return split;
}

Split chosen_split(const Dataset& data, const GraphOptions& options, int plan_version) {
  if (options.folds > 0) return fold_split(data, options, plan_version);
  const int64_t count = std::ssize(data.splits);
  if (count == 0 && options.split > 0) {
    fail_usage("--split is ", options.split, ", but ", data.source,
               " has no splits of its own; --seed changes the one that is made");
  }
  if (count == 0)
    return plan_version == 1 ? stratified_split(data, options.seed, 1) : random_split(data, options.seed);
  if (options.split >= count)
    fail_usage("--split is ", options.split, ", but the splits of ", data.source, " run from 0 to ",
               count - 1);
  return data.splits[options.split];
}

}  // namespace

RowParts split_rows(const Dataset& data, const GraphOptions& options, int plan_version) {
  const Split split = chosen_split(data, options, plan_version);
  const Column& label = *require_label(data).column;
  RowParts parts(label.rows());
  const std::array lists = {&split.train, &split.val, &split.test};
  for (const Part part : kParts) {
    for (const int64_t row : *lists[part]) parts[row] = part;
  }
  RowParts labelled(parts.size());
  for (const int64_t row : labelled_rows(label)) labelled[row] = parts[row];
  return labelled;
}

std::string split_origin(const Dataset& data, const GraphOptions& options) {
  if (options.folds > 0)
    return concat("fold ", options.split, " of ", options.folds, " from seed ", options.seed);
  return data.splits.empty() ? concat("a 60/20/20 split from seed ", options.seed)
                             : concat("the data set's split ", options.split);
}

Parts parts_of(const Dataset& data, const RowParts& rows) {
  const Label label = require_label(data);
  Parts parts;
  int64_t graph = 0;
  for (const int64_t row : labelled_rows(*label.column)) {
    const std::optional<Part> part = rows[row];
    if (!part) continue;
    while (label.level == Level::kNode ? row >= data.node_offsets[graph + 1] : graph < row) ++graph;
    PartMembers& members = parts[*part];
    members.rows.push_back(row);
    if (members.graphs.empty() || members.graphs.back() != graph) members.graphs.push_back(graph);
  }
  return parts;
}

}  // namespace napgnn
