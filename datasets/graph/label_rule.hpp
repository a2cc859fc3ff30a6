#pragma once

// The one rule that says whether a label of numbers is classes or a regression. docs/own-data.md states it.

#include <optional>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// What the values of a label show.
struct LabelVerdict {
  enum class Kind { kClasses, kNumbers, kDoubtful };

  Kind kind = Kind::kNumbers;
  std::optional<double> unlabelled;  ///< A negative number that marks rows with no label.
  std::string doubt;                 ///< The cause, and the flags that settle it.
};

/// `column` holds one number a row.
LabelVerdict judge_label(const Column& column);

/// Makes the rows that hold `value` missing.
void mark_unlabelled(Column& column, const std::string& value);

/// The label `y` of an array of [rows, width] numbers, which are `integers` by their type or not. A doubtful
/// one is kept as an attribute, so that training asks what it is.
Column label_of_array(std::vector<double> values, int64_t width, bool integers);

/// Whether plan version 1 takes a table's column of numbers for classes.
bool classes_in_first_plan(const Column& column);

/// As OGB's files and plan version 1 mean an array: integers are classes, and negative ones unlabelled.
Column label_by_type(std::vector<double> values, bool integers);

}  // namespace napgnn
