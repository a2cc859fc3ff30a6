#include "datasets/transforms/splits.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"

namespace napgnn {
namespace {

using Indices = std::vector<int64_t>;

/// Deals out each shuffled stratum. What rounding, or a stratum too small to share, withholds from validation
/// and test is made up by later ones, so the totals stay near a fifth each.
Split deal(const std::vector<Indices>& strata, Level level) {
  Split split{.level = level};
  int64_t seen = 0;
  for (const Indices& rows : strata) {
    int64_t left = std::ssize(rows);
    seen += left;
    const int64_t share = (left + 4) / 5;
    for (Indices* part : {&split.val, &split.test}) {
      const int64_t owed = (seen + 2) / 5 - std::ssize(*part);
      for (int64_t count = std::min({owed, share, left - 1}); count > 0; --count)
        part->push_back(rows[--left]);
    }
    split.train.insert(split.train.end(), rows.begin(), rows.begin() + left);
  }
  for (Indices* part : {&split.train, &split.val, &split.test}) std::sort(part->begin(), part->end());
  return split;
}

constexpr int kNoPart = 3;

/// 0 for training, 1 for validation, 2 for test, or kNoPart.
std::optional<int> part_named(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "train" || word == "training") return 0;
  if (word == "val" || word == "valid" || word == "validation" || word == "dev") return 1;
  if (word == "test" || word == "testing") return 2;
  if (word.empty() || word == "none" || word == "unlabelled" || word == "unlabeled") return kNoPart;
  return std::nullopt;
}

}  // namespace

Column split_column(const Split& split, int64_t rows) {
  std::vector<int32_t> codes(rows, kMissingCode);
  for (const int64_t row : split.train) codes[row] = 0;
  for (const int64_t row : split.val) codes[row] = 1;
  for (const int64_t row : split.test) codes[row] = 2;
  return Column::of_codes("split", Role::kAttribute, {"train", "val", "test"}, std::move(codes));
}

bool names_parts(const Column& column) {
  return column.categorical &&
         std::all_of(column.categories.begin(), column.categories.end(),
                     [](const std::string& name) { return part_named(name).has_value(); });
}

Split split_of(const Column& column, Level level, std::string_view where) {
  Split split{.level = level};
  const std::array parts = {&split.train, &split.val, &split.test};
  for (int64_t row = 0; row < column.rows(); ++row) {
    const std::string text = value_text(column, row);
    const std::optional<int> part = part_named(text);
    if (!part) {
      fail(where, "the split column '", column.name, "' holds ", excerpt(text),
           "; expected train, val, test or nothing");
    }
    if (*part != kNoPart) parts[*part]->push_back(row);
  }
  return split;
}

Split random_split(const Dataset& data, uint64_t seed) {
  const Label label = require_label(data);
  const Column& column = *label.column;
  Indices rows = labelled_rows(column);
  if (rows.empty()) fail(data.source, "no ", level_name(label.level), " has a label");
  Random(seed, Stream::kSplit).shuffle(rows);
  if (column.categorical) {
    std::vector<Indices> classes(column.categories.size());
    for (const int64_t row : rows) classes[column.codes[row]].push_back(row);
    std::stable_sort(classes.begin(), classes.end(),
                     [](const Indices& a, const Indices& b) { return a.size() < b.size(); });
    Split split = deal(classes, label.level);
    if (!split.val.empty() && !split.test.empty()) return split;
  }
  return deal({rows}, label.level);
}

}  // namespace napgnn
