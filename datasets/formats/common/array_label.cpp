#include "datasets/formats/common/array_label.hpp"

#include <cmath>

#include "datasets/graph/columns.hpp"
#include "datasets/graph/label_rule.hpp"

namespace napgnn {
namespace {

/// A negative number is unlabelled.
Column named_classes(const LabelArray& array) {
  std::vector<int32_t> codes;
  codes.reserve(array.values.size());
  for (const double value : array.values) {
    if (value >= static_cast<double>(array.class_names.size()) || value > std::floor(value))
      fail(array.place, "it holds the class ", value, ", but class_names names only 0 to ",
           array.class_names.size() - 1);
    codes.push_back(value >= 0 ? static_cast<int32_t>(value) : kMissingCode);
  }
  return Column::of_codes(kLabelName, Role::kLabel, array.class_names, std::move(codes));
}

}  // namespace

Column label_from_array(const LabelArray& array, bool by_type, const Notify& notify) {
  if (array.width == 1 && !array.class_names.empty()) return named_classes(array);
  if (array.width == 1 && by_type) return label_by_type(array.values, array.integers);
  Column label = label_of_array(array.values, array.width, array.integers);
  if (!label.is_label()) notify(concat(array.place, ": ", judge_label(label).doubt));
  return label;
}

}  // namespace napgnn
