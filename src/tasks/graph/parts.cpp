#include "tasks/graph/parts.hpp"

#include <algorithm>
#include <iterator>

#include "core/random.hpp"
#include "datasets/transforms/splits.hpp"

namespace napgnn {
namespace {

PartMembers members_of(const Dataset& data, Level level, std::vector<int64_t> rows) {
  if (level == Level::kGraph) return {rows, rows};
  std::vector<int64_t> graphs;
  int64_t graph = 0;
  for (const int64_t node : rows) {
    while (node >= data.node_offsets[graph + 1]) ++graph;
    if (graphs.empty() || graphs.back() != graph) graphs.push_back(graph);
  }
  return {std::move(rows), std::move(graphs)};
}

std::vector<int64_t> nodes_of(const Dataset& data, const std::vector<int64_t>& graphs) {
  std::vector<int64_t> nodes;
  for (const int64_t graph : graphs) {
    for (int64_t node = data.node_offsets[graph]; node < data.node_offsets[graph + 1]; ++node)
      nodes.push_back(node);
  }
  return nodes;
}

Parts parts_of(const Dataset& data, Label label, const Split& split) {
  if (split.level == Level::kNode && label.level == Level::kGraph) {
    fail(data.source, "the split divides nodes, but the labels belong to graphs");
  }
  const std::vector<int64_t> labelled = labelled_rows(*label.column);
  const auto part = [&](const std::vector<int64_t>& listed) {
    const std::vector<int64_t> candidates = split.level == label.level ? listed : nodes_of(data, listed);
    std::vector<int64_t> rows;
    std::set_intersection(candidates.begin(), candidates.end(), labelled.begin(), labelled.end(),
                          std::back_inserter(rows));
    return members_of(data, label.level, std::move(rows));
  };
  return {part(split.train), part(split.val), part(split.test)};
}

Parts fold_parts(const Dataset& data, Label label, const TrainOptions& options, const Notify& notify) {
  const int64_t folds = options.folds;
  std::vector<int64_t> rows = labelled_rows(*label.column);
  if (folds < 3 || folds > std::ssize(rows)) {
    fail_usage("--folds is ", folds, "; expected at least 3, and no more than the ", rows.size(), " labels");
  }
  if (options.split >= folds)
    fail_usage("--split is ", options.split, ", but the folds run from 0 to ", folds - 1);
  Random(options.seed, Stream::kSplit).shuffle(rows);
  if (label.column->categorical) {
    const auto& codes = label.column->codes;
    std::stable_sort(rows.begin(), rows.end(), [&](int64_t a, int64_t b) { return codes[a] < codes[b]; });
  }
  Split split = {.level = label.level};
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const int64_t after_test = (i + folds - options.split) % folds;
    (after_test == 0 ? split.test : after_test == 1 ? split.val : split.train).push_back(rows[i]);
  }
  for (auto* part : {&split.train, &split.val, &split.test}) std::sort(part->begin(), part->end());
  notify(concat("fold ", options.split, " of ", folds, " from seed ", options.seed, ": ", split.train.size(),
                " train, ", split.val.size(), " val and ", split.test.size(), " test ",
                level_name(label.level), "s"));
  return parts_of(data, label, split);
}

}  // namespace

Parts split_parts(const Dataset& data, Label label, const TrainOptions& options, const Notify& notify) {
  if (options.folds > 0) return fold_parts(data, label, options, notify);
  const int64_t split = options.split;
  const int64_t seed = options.seed;
  const int64_t count = std::ssize(data.splits);
  if (count == 0 && split > 0) {
    fail_usage("--split is ", split, ", but ", data.source,
               " has no splits of its own; --seed changes the one that is made");
  }
  if (count > 0 && split >= count) {
    fail_usage("--split is ", split, ", but the splits of ", data.source, " run from 0 to ", count - 1);
  }
  Parts parts = parts_of(data, label, count > 0 ? data.splits[split] : random_split(data, seed));
  notify(
      concat(count > 0 ? concat("the data set's split ", split) : concat("a 60/20/20 split from seed ", seed),
             ": ", parts[kTrain].rows.size(), " train, ", parts[kVal].rows.size(), " val and ",
             parts[kTest].rows.size(), " test ", level_name(label.level), "s"));
  return parts;
}

Parts all_as_test(const Dataset& data, Label label) {
  Parts parts;
  parts[kTest] = members_of(data, label.level, labelled_rows(*label.column));
  return parts;
}

}  // namespace napgnn
