#pragma once

#include <set>

#include "datasets/io/output.hpp"

namespace napgnn {

/// A table that is written as CSV text. If its name ends in .parquet, commit() turns it into that format.
class TableOutput {
 public:
  /// With `exact`, text gets no apostrophe against a spreadsheet.
  explicit TableOutput(const Destination& destination, bool exact = false);

  /// A user's text as a field.
  std::string field(std::string_view text, bool quote = false) const;

  /// Keeps the column as text in Parquet, even if its values look like numbers.
  void mark_as_text(const std::string& column) { text_columns_.insert(column); }

  TableOutput& operator<<(std::string_view text);
  void commit();

 private:
  std::string place_;
  bool parquet_, exact_;
  TextOutput file_;
  std::string whole_;  ///< For Parquet.
  std::set<std::string> text_columns_;
};

}  // namespace napgnn
