#pragma once

#include <optional>
#include <vector>

#include "datasets/graph/target.hpp"

namespace napgnn {

/// Points into a Dataset.
struct Label {
  const Column* column = nullptr;
  Level level = Level::kNode;
};

std::optional<Label> find_label(const Dataset& data);

/// Throws if there is none.
Label require_label(const Dataset& data);

/// Ascending. A row of several numbers counts if any of them is present.
std::vector<int64_t> labelled_rows(const Column& label);

}  // namespace napgnn
