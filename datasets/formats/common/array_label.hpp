#pragma once

#include <string>
#include <vector>

#include "core/fail.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Labels in a format that does not say what task they make.
struct LabelArray {
  std::string place;  ///< For messages.
  int64_t width = 1;
  std::vector<double> values;  ///< [rows, width]
  bool integers = false;       ///< Whether the stored type is.
  std::vector<std::string> class_names;
};

/// By the one rule for labels or, with `by_type`, for a format in which integers are always classes.
Column label_from_array(const LabelArray& array, bool by_type, const Notify& notify);

}  // namespace napgnn
