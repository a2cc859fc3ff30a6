#include "datasets/transforms/split_columns.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/options.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/target.hpp"

namespace napgnn {
namespace {

enum PartWord { kTrainWord, kValWord, kTestWord, kNoPartWord, kHoldoutWord };

std::optional<PartWord> part_named(std::string_view text) {
  std::string word = lower_case(trimmed(text));
  std::erase_if(word, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  if (word == "train" || word == "training") return kTrainWord;
  if (word == "val" || word == "valid" || word == "validation" || word == "validate" || word == "dev")
    return kValWord;
  if (word == "test" || word == "testing") return kTestWord;
  if (word == "holdout" || word == "heldout") return kHoldoutWord;
  if (word.empty() || word == "none" || word == "unlabelled" || word == "unlabeled") return kNoPartWord;
  return std::nullopt;
}

/// The part of "train_mask", "is_val" or "test".
std::optional<PartWord> part_of_mask(const Column& column) {
  std::string name = lower_case(column.name);
  for (const std::string_view affix : {"mask", "is", "in", "set"}) {
    if (name.starts_with(affix)) name.erase(0, affix.size());
    if (name.ends_with(affix) && affix.size() > 2) name.resize(name.size() - affix.size());
  }
  const std::optional<PartWord> part = part_named(name);
  if (!part || part == kNoPartWord || column.width != 1 || column.is_label()) return std::nullopt;
  return part == kHoldoutWord ? kTestWord : part;
}

std::optional<bool> truth_named(const std::string& text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "t" || word == "x") return true;
  return word.empty() || word == "f" ? false : truth_of(word);
}

std::string row_place(std::string_view where, std::span<const int64_t> lines, int64_t row) {
  return lines.empty() || lines[row] == 0 ? std::string(where) : concat(where, ": line ", lines[row]);
}

}  // namespace

Column split_column(const Split& split, int64_t rows) {
  std::vector<int32_t> codes(rows, kMissingCode);
  for (const int64_t row : split.train) codes[row] = kTrainWord;
  for (const int64_t row : split.val) codes[row] = kValWord;
  for (const int64_t row : split.test) codes[row] = kTestWord;
  return Column::of_codes("split", Role::kAttribute, {"train", "val", "test"}, std::move(codes));
}

std::optional<Split> edge_split(const Dataset& data) {
  const std::vector<Column>& columns = file_edges(data).edge_columns;
  const auto column = std::ranges::find(columns, "split", &Column::name);
  if (column == columns.end() || column->role != Role::kAttribute ||
      value_of(data.settings, "split_column") == "none")
    return std::nullopt;
  return split_of(*column, Level::kEdge, data.source);
}

bool names_parts(const Column& column) {
  return column.categorical &&
         std::all_of(column.categories.begin(), column.categories.end(), [](const auto& name) {
           return part_named(name).value_or(kHoldoutWord) != kHoldoutWord;
         });
}

bool is_meant_as_split(const Column& column) {
  if (column.width != 1 || column.is_label()) return false;
  const std::string name = lower_case(column.name);
  if (name == "split" || name == "data_split" || name == "dataset_split" || name == "train_val_test")
    return true;
  std::set<PartWord> parts;
  for (const std::string& category : column.categories)
    parts.insert(part_named(category).value_or(kNoPartWord));
  parts.erase(kNoPartWord);
  return parts.contains(kTrainWord) && parts.size() > 1;  // Alone, it may be a way to travel.
}

Split split_of(const Column& column, Level level, std::string_view where, std::span<const int64_t> lines) {
  const Column words = as_categories(column);
  const auto has = [&](const auto& matches) {
    return std::any_of(words.categories.begin(), words.categories.end(), matches);
  };
  // With only two numbers, nothing shows which of them trains.
  const bool numbered =
      has([](const auto& one) { return one == "0"; }) && has([](const auto& one) { return one == "2"; });
  const bool has_test = has([](const auto& one) { return part_named(one) == kTestWord; });
  std::vector<std::optional<PartWord>> meanings;
  for (const std::string& word : words.categories) {
    std::optional<PartWord> part = part_named(word);
    if (const int64_t number = plain_integer(word).value_or(kHoldoutWord);
        numbered && number >= -1 && number <= 2)
      part = number == -1 ? kNoPartWord : static_cast<PartWord>(number);
    if (part == kHoldoutWord) part = has_test ? std::nullopt : std::optional(kTestWord);
    meanings.push_back(part);
  }
  Split split{.level = level};
  const std::array parts = {&split.train, &split.val, &split.test};
  for (int64_t row = 0; row < words.rows(); ++row) {
    if (words.codes[row] == kMissingCode) continue;
    const std::optional<PartWord> part = meanings[words.codes[row]];
    if (!part) {
      fail(row_place(where, lines, row), "the split column '", column.name, "' holds ",
           excerpt(value_text(words, row)),
           "; expected train, val, test or nothing, or 0, 1 and 2 for those; if it is no split, give "
           "--split-column none");
    }
    if (*part != kNoPartWord) parts[*part]->push_back(row);
  }
  return split;
}

std::vector<Column*> find_masks(std::vector<Column>& columns) {
  std::vector<Column*> masks;
  bool sure = false;  // Alone, "test" may be the result of one, "val" a value, and "is_valid" anything.
  for (Column& column : columns) {
    if (!part_of_mask(column)) continue;
    const bool bare = part_named(column.name).has_value();
    const std::vector<std::string> values = as_categories(column).categories;
    if (bare && !std::all_of(values.begin(), values.end(),
                             [](const auto& one) { return truth_named(one).has_value(); }))
      continue;
    const bool validity =
        part_of_mask(column) == kValWord && lower_case(column.name).find("mask") == std::string::npos;
    sure = sure || !(bare || validity) || !masks.empty();
    masks.push_back(&column);
  }
  return sure ? masks : std::vector<Column*>();
}

Split split_of_masks(const std::vector<Column*>& masks, Level level, std::string_view where,
                     std::span<const int64_t> lines) {
  const bool has_train = std::any_of(masks.begin(), masks.end(),
                                     [](const Column* one) { return part_of_mask(*one) == kTrainWord; });
  const PartWord others = !has_train ? kTrainWord : masks.size() == 1 ? kTestWord : kNoPartWord;
  Split split{.level = level};
  const std::array parts = {&split.train, &split.val, &split.test};
  for (int64_t row = 0; row < masks[0]->rows(); ++row) {
    const Column* chosen = nullptr;
    for (const Column* mask : masks) {
      const std::optional<bool> set = truth_named(value_text(*mask, row));
      if (!set) {
        fail(row_place(where, lines, row), "the mask '", mask->name, "' holds ",
             excerpt(value_text(*mask, row)),
             "; expected true or false; if it is no split, give --split-column none");
      }
      if (*set && chosen != nullptr)
        fail(row_place(where, lines, row), "the masks '", chosen->name, "' and '", mask->name,
             "' are both set");
      if (*set) chosen = mask;
    }
    const PartWord part = chosen == nullptr ? others : part_of_mask(*chosen).value_or(kNoPartWord);
    if (part != kNoPartWord) parts[part]->push_back(row);
  }
  return split;
}

}  // namespace napgnn
