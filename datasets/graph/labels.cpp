#include "datasets/graph/labels.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace napgnn {

std::optional<Label> find_label(const Dataset& data) {
  for (const Level level : {Level::kNode, Level::kGraph, Level::kEdge}) {
    for (const Column& column : target_of(level).columns(data)) {
      if (column.is_label()) return Label{&column, level};
    }
  }
  return std::nullopt;
}

Label require_label(const Dataset& data) {
  const std::optional<Label> label = find_label(data);
  if (!label) fail(data.source, "it has no labels, on nodes, edges or graphs");
  return *label;
}

std::vector<int64_t> labelled_rows(const Column& label) {
  const auto present = [&label](int64_t row) {
    if (label.categorical) return label.codes[row] != kMissingCode;
    const float* const first = label.numbers.data() + row * label.width;
    return std::any_of(first, first + label.width, [](float value) { return !std::isnan(value); });
  };
  std::vector<int64_t> rows;
  for (int64_t row = 0, count = label.rows(); row < count; ++row) {
    if (present(row)) rows.push_back(row);
  }
  return rows;
}

}  // namespace napgnn
