#include "datasets/transforms/splits.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"

namespace napgnn {
namespace {

using Indices = std::vector<int64_t>;

/// Deals out each shuffled stratum. What rounding, or a stratum too small to share, withholds from validation
/// and test is made up by later ones, so the totals stay near their shares.
Split deal(const std::vector<Indices>& strata, Level level, bool with_test) {
  const int64_t shares = with_test ? 5 : 4;
  Split split{.level = level};
  int64_t seen = 0;
  for (const Indices& rows : strata) {
    int64_t left = std::ssize(rows);
    seen += left;
    const int64_t share = (left + shares - 1) / shares;
    for (Indices* part : {&split.val, &split.test}) {
      if (part == &split.test && !with_test) break;
      const int64_t owed = (seen + 2) / shares - std::ssize(*part);
      for (int64_t count = std::min({owed, share, left - 1}); count > 0; --count)
        part->push_back(rows[--left]);
    }
    split.train.insert(split.train.end(), rows.begin(), rows.begin() + left);
  }
  for (Indices* part : {&split.train, &split.val, &split.test}) std::sort(part->begin(), part->end());
  return split;
}

/// The rows, class by class with the rarest first, or all as one.
std::vector<Indices> strata_of(const Column& label, const Indices& rows) {
  if (!label.categorical) return {rows};
  std::vector<Indices> classes(label.categories.size());
  for (const int64_t row : rows) classes[label.codes[row]].push_back(row);
  std::stable_sort(classes.begin(), classes.end(),
                   [](const Indices& a, const Indices& b) { return a.size() < b.size(); });
  return classes;
}

}  // namespace

std::vector<int64_t> shuffled_labelled_rows(const Dataset& data, uint64_t seed, int plan_version) {
  const Label label = require_label(data);
  Indices rows = labelled_rows(*label.column);
  if (rows.empty()) fail(data.source, "no ", level_name(label.level), " has a label");
  const std::vector<std::string>& ids = label.level == Level::kNode ? data.node_ids : data.graph_ids;
  const bool has_own_ids =
      label.level == Level::kGraph || (label.level == Level::kNode && data.num_graphs() == 1);
  if (plan_version > 1 && !ids.empty() && has_own_ids) {
    Indices ordered = id_order(ids, 0, std::ssize(ids));
    std::erase_if(ordered, [&](int64_t row) { return !std::binary_search(rows.begin(), rows.end(), row); });
    rows = std::move(ordered);
  }
  Random(seed, Stream::kSplit).shuffle(rows);
  return rows;
}

Split stratified_split(const Dataset& data, uint64_t seed, int plan_version) {
  const Label label = require_label(data);
  const Indices rows = shuffled_labelled_rows(data, seed, plan_version);
  Split split = deal(strata_of(*label.column, rows), label.level, true);
  return split.val.empty() || split.test.empty() ? deal({rows}, label.level, true) : split;
}

Split random_split(const Dataset& data, uint64_t seed) {
  const Label label = require_label(data);
  Indices rows = shuffled_labelled_rows(data, seed, kPlanVersion);
  Indices test(rows.end() - (std::ssize(rows) + 2) / 5, rows.end());
  rows.resize(rows.size() - test.size());
  Split split = deal(strata_of(*label.column, rows), label.level, false);
  if (split.val.empty()) split = deal({rows}, label.level, false);
  std::sort(test.begin(), test.end());
  split.test = std::move(test);
  return split;
}

}  // namespace napgnn
