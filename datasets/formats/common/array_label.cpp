#include "datasets/formats/common/array_label.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

constexpr size_t kMostGuessedClasses = 100;

/// Ascending, without NaN.
std::vector<double> distinct_values(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// Whether real numbers are just 0, 1, 2 ... or 1, 2, 3 ..., with repeats and perhaps -1 for "unlabelled".
bool plainly_classes(std::vector<double> distinct, size_t rows) {
  if (distinct.size() == rows && rows > 2) return false;
  std::erase(distinct, -1);
  if (distinct.size() < 2 || distinct.size() > kMostGuessedClasses) return false;
  const double first = distinct[0] == 1 ? 1 : 0;
  for (size_t i = 0; i < distinct.size(); ++i) {
    if (distinct[i] != first + static_cast<double>(i)) return false;
  }
  return true;
}

/// A value that is not among `classes` is unlabelled.
Column class_column(const LabelArray& array, const std::vector<double>& classes,
                    std::vector<std::string> names) {
  std::vector<int32_t> codes;
  codes.reserve(array.values.size());
  for (const double value : array.values) {
    const auto found = std::lower_bound(classes.begin(), classes.end(), value);
    const bool known = found != classes.end() && *found == value;
    codes.push_back(known ? static_cast<int32_t>(found - classes.begin()) : kMissingCode);
  }
  return Column::of_codes(kLabelName, Role::kLabel, std::move(names), std::move(codes));
}

Column named_classes(const LabelArray& array, const std::vector<double>& distinct) {
  std::vector<double> classes(array.class_names.size());
  for (size_t i = 0; i < classes.size(); ++i) classes[i] = static_cast<double>(i);
  for (const double value : distinct) {
    if (value < 0 || std::binary_search(classes.begin(), classes.end(), value)) continue;
    fail(array.place, "it holds the class ", value, ", but class_names names only 0 to ", classes.size() - 1);
  }
  return class_column(array, classes, array.class_names);
}

Column number_column(const LabelArray& array) {
  if (array.width > 1) {
    std::vector<float> flags(array.values.begin(), array.values.end());
    if (array.integers) std::replace(flags.begin(), flags.end(), -1.F, NAN);
    if (holds_only_flags(flags))
      return Column::of_numbers(kLabelName, Role::kFlagLabel, array.width, std::move(flags));
  }
  return Column::of_doubles(kLabelName, Role::kLabel, array.width, array.values);
}

}  // namespace

Column label_from_array(const LabelArray& array, const Notify& notify) {
  if (array.width > 1) return number_column(array);
  std::vector<double> classes = distinct_values(array.values);
  if (!array.class_names.empty()) return named_classes(array, classes);
  const bool signs =
      classes == std::vector<double>{-1, 1};  // With -1 unlabelled, nothing would be left to learn.
  if (!signs && !array.integers && !plainly_classes(classes, array.values.size()))
    return number_column(array);
  if (!signs) std::erase_if(classes, [](double value) { return value < 0; });
  if (signs || !array.integers) {
    notify(concat(array.place, ": read as ", classes.size(),
                  " classes, since it holds only the whole numbers ", classes.front(),
                  classes.size() == 2 ? " and " : " to ", classes.back()));
  }
  std::vector<std::string> names;
  names.reserve(classes.size());
  for (const double value : classes) {
    if (value > 0x1p53) fail(array.place, "the class number ", value, " is too large");
    names.push_back(std::to_string(static_cast<int64_t>(value)));
  }
  return class_column(array, classes, std::move(names));
}

}  // namespace napgnn
