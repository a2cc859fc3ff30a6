#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/io/text.hpp"

namespace napgnn {

/// Walks a text file with no header whose rows all have the same number of values. The first row shows the
/// separator: a tab, a semicolon (which allows decimal commas), a comma, or spaces. Any line end will do, and
/// blank rows, spaces or quotes around a value and separators after the last one are passed over.
class Rows {
 public:
  /// A `width` of 0 means that of the first row.
  explicit Rows(TextFile file, size_t width = 0);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// Moves to the next row, if there is one.
  bool next();

  size_t width() const { return width_; }
  const std::string& place() const { return file_.place(); }

  /// How many rows the file may hold, to reserve room for them. It is bounded by the file's size.
  size_t estimate_count() const;

  /// Valid as long as this object.
  std::string_view text(size_t column) const { return fields_[column]; }

  /// NaN for a missing value. Refuses infinities, and what would be one as a float.
  float real(size_t column) const {
    const std::string_view field = fields_[column];
    const bool digit = field.size() == 1 && field[0] >= '0' && field[0] <= '9';  // Most of a bag of words.
    return digit ? static_cast<float>(field[0] - '0') : static_cast<float>(precise_real(column));
  }
  double precise_real(size_t column) const;

  int64_t integer(size_t column) const;

  /// The value as a number, if it is one.
  std::optional<double> number(size_t column) const;

  /// Throws an Error that names the file and the current line.
  template <class... Parts>
  [[noreturn]] void fail_here(const Parts&... parts) const {
    fail(place(), "line ", line_, ": ", parts...);
  }

 private:
  std::string_view take_line();
  void split(std::string_view line);
  void drop_empty_tail(size_t keep);
  void find_width(std::string_view first);
  [[noreturn]] void refuse(size_t column, std::string_view expected) const;

  TextFile file_;
  std::string_view rest_;
  char line_end_ = '\n';
  char separator_ = 0;
  size_t width_;
  int64_t line_ = 0;
  std::vector<std::string_view> fields_;
};

}  // namespace napgnn
