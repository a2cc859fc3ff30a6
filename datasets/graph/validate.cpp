#include "datasets/graph/validate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "core/borrowed_numbers.hpp"
#include "core/fail.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {
namespace {

void check_offsets(const Dataset& data, const char* name, const std::vector<int64_t>& offsets) {
  if (offsets.empty() || offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end())) {
    fail(data.source, name, " must start at 0 and never fall");
  }
}

void check_length(const std::string& where, const char* what, int64_t length, int64_t expected,
                  const char* unit) {
  if (length != expected)
    fail(where, "it has ", length, " ", what, "; expected ", expected, ", one per ", unit);
}

/// Without an early exit, so that it is vectorised.
bool all_within(std::span<const int32_t> ends, uint32_t first, uint32_t count) {
  uint32_t outside = 0;
#pragma omp simd reduction(| : outside)
  for (size_t e = 0; e < ends.size(); ++e) outside |= static_cast<uint32_t>(ends[e]) - first >= count ? 1 : 0;
  return outside == 0;
}

void check_structure(const Dataset& data) {
  check_offsets(data, "node_offsets", data.node_offsets);
  check_offsets(data, "edge_offsets", data.edge_offsets);
  if (data.num_nodes() == 0) fail(data.source, "it has no nodes");
  if (data.num_nodes() >= std::numeric_limits<int32_t>::max()) {
    fail(data.source, "it has ", data.num_nodes(), " nodes; the limit is 2^31 - 2");
  }
  check_length(data.source + ": dst", "entries", std::ssize(data.dst), data.num_edges(), "entry of src");
  check_length(data.source + ": edge_offsets", "entries", std::ssize(data.edge_offsets),
               std::ssize(data.node_offsets), "entry of node_offsets");
  if (data.edge_offsets.back() != data.num_edges()) {
    fail(data.source, "edge_offsets ends at ", data.edge_offsets.back(), ", but there are ", data.num_edges(),
         " edges");
  }
  for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
    const int64_t first = data.node_offsets[graph];
    const int64_t last = data.node_offsets[graph + 1] - 1;
    const auto fits = [&](std::span<const int32_t> ends) {
      return all_within(ends.first(data.edge_offsets[graph + 1]).subspan(data.edge_offsets[graph]), first,
                        last + 1 - first);
    };
    if (fits(data.src) && fits(data.dst)) continue;
    for (int64_t e = data.edge_offsets[graph]; e < data.edge_offsets[graph + 1]; ++e) {
      if (data.src[e] >= first && data.src[e] <= last && data.dst[e] >= first && data.dst[e] <= last)
        continue;
      fail(data.source, "edge ", e, " joins nodes ", data.src[e], " and ", data.dst[e],
           ", but its graph has the nodes ", first, " to ", last);
    }
  }
  if (!data.node_ids.empty()) {
    check_length(data.source + ": node_ids", "entries", std::ssize(data.node_ids), data.num_nodes(), "node");
  }
  if (!data.graph_ids.empty()) {
    check_length(data.source + ": graph_ids", "entries", std::ssize(data.graph_ids), data.num_graphs(),
                 "graph");
  }
}

void check_codes(const std::string& where, const Column& column, const char* unit) {
  if (column.role == Role::kFlagLabel || column.role == Role::kWeight) fail(where, "its role needs numbers");
  std::unordered_set<std::string_view> seen;
  for (const std::string& category : column.categories) {
    if (!seen.insert(category).second) fail(where, "the category '", category, "' is listed twice");
  }
  for (size_t row = 0; row < column.codes.size(); ++row) {
    const int32_t code = column.codes[row];
    if (code >= kMissingCode && code < std::ssize(column.categories)) continue;
    fail(where, unit, " ", row, " has the code ", code, ", but there are ", seen.size(), " categories");
  }
}

void check_numbers(const std::string& where, const Column& column, const char* unit) {
  if (column.role == Role::kWeight && column.width != 1) fail(where, "a weight is one number per edge");
  const auto refuse_any = [&](auto wrong, const char* expected) {
    for_each_run(column, [&](int64_t first, std::span<const float> numbers) {
      const auto found = std::find_if(numbers.begin(), numbers.end(), wrong);
      if (found == numbers.end()) return;
      const int64_t at = found - numbers.begin();
      fail(where, unit, " ", first + at / column.width, ", value ", at % column.width,
           " (counting from 0) is ", *found, "; expected ", expected);
    });
  };
  refuse_any([](float value) { return std::isinf(value); }, "a finite number that fits float32");
  if (column.role == Role::kWeight) refuse_any([](float value) { return std::isnan(value); }, "a weight");
  if (column.role == Role::kFlagLabel) {
    refuse_any([](float value) { return value != 0 && value != 1 && !std::isnan(value); }, "0 or 1");
  }
}

void check_columns(const Dataset& data, const std::vector<Column>& columns, const char* unit, int64_t rows) {
  const bool on_edges = &columns == &data.edge_columns;
  const std::optional<Label> label = find_label(data);
  std::unordered_set<std::string_view> names;
  bool weighted = false;
  for (const Column& column : columns) {
    const std::string where = concat(data.source, ": ", unit, " column '", column.name, "'");
    if (column.name.empty() || !names.insert(column.name).second) fail(where, "it needs a name of its own");
    if (column.is_label() && (!label || label->column != &column)) {
      fail(where, "a data set has one label at most");
    }
    if (column.role == Role::kWeight && (!on_edges || weighted)) {
      fail(where, "a data set has one weight at most, on its edges");
    }
    if (column.role == Role::kType &&
        (!column.categorical || &column != find_types(columns) || &columns == &data.graph_columns))
      fail(where, "nodes and edges each have one column of types at most, which holds categories");
    weighted = weighted || column.role == Role::kWeight;
    if (column.width < 1 || std::ssize(column.numbers) % column.width != 0) {
      fail(where, column.numbers.size(), " numbers do not make rows of ", column.width);
    }
    if (column.borrowed && (&columns != &data.node_columns || column.is_label() || column.categorical))
      fail(where, "only the features of nodes may be a view");
    if (!column.doubles.empty() && column.doubles.size() != column.numbers.size())
      fail(where, "its doubles and its numbers differ in length");
    check_length(where, "rows", column.rows(), rows, unit);
    (column.categorical ? check_codes : check_numbers)(where, column, unit);
  }
}

void check_split(const Dataset& data, const Split& split, const std::string& where) {
  const char* const unit = level_name(split.level);
  if (target_of(split.level).has_two_ends())
    fail(where, "edges are divided by a column of theirs called split");
  if (const std::optional<Label> label = find_label(data); label && label->level != split.level) {
    fail(where, "it divides ", unit, "s, but the labels are on ", level_name(label->level), "s");
  }
  const int64_t rows = target_of(split.level).rows(data);
  const std::array parts = {&split.train, &split.val, &split.test};
  constexpr std::array kNames = {"train", "val", "test"};
  for (size_t part = 0; part < parts.size(); ++part) {
    int64_t previous = -1;
    for (const int64_t row : *parts[part]) {
      if (row < 0 || row >= rows)
        fail(where, kNames[part], " has ", unit, " ", row, "; expected 0 to ", rows - 1);
      if (row <= previous) fail(where, kNames[part], " has ", unit, " ", row, " twice, or out of order");
      previous = row;
      for (size_t other = 0; other < part; ++other) {
        if (!std::binary_search(parts[other]->begin(), parts[other]->end(), row)) continue;
        fail(where, unit, " ", row, " is in both ", kNames[other], " and ", kNames[part]);
      }
    }
  }
}

}  // namespace

void validate(const Dataset& data) {
  check_structure(data);
  check_columns(data, data.node_columns, "node", data.num_nodes());
  check_columns(data, data.edge_columns, "edge", data.num_edges());
  check_columns(data, data.graph_columns, "graph", data.num_graphs());
  for (size_t i = 0; i < data.splits.size(); ++i) {
    check_split(data, data.splits[i], concat(data.source, ": split ", i));
  }
}

}  // namespace napgnn
