#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/io/text.hpp"

namespace napgnn {

/// Cuts a text into records and fields as RFC 4180 does, with any delimiter and any line ends. Blank records
/// are passed over, and spaces around a field are not part of it. A delimiter of ' ' is any run of blanks.
class Records {
 public:
  struct Field {
    std::string_view text;  ///< Valid until the next record.
    bool quoted = false;
  };

  /// Which lines are comments. Each is one record, whatever it holds.
  enum class Comments {
    kNone,
    kAll,         ///< Those that start with # or %.
    kButHashtags  ///< The same, but #tag is a value.
  };

  Records(const TextFile& file, char delimiter, size_t start, Comments comments)
      : text_(file.text().data()), delimiter_(delimiter), next_(start), comments_(comments) {}

  bool next();

  /// Where the next record is looked for: at the end of a line, unless none was read yet.
  size_t cursor() const { return next_; }
  void move_to(size_t cursor) { next_ = cursor; }

  std::vector<Field>& fields() { return fields_; }
  size_t position() const { return start_; }
  bool is_comment() const { return comment_; }

  /// What is wrong with this record's quotes; null if nothing is.
  const char* fault() const { return fault_; }

 private:
  bool is_padding(char letter) const { return letter == ' ' || (letter == '\t' && delimiter_ != '\t'); }
  bool ends_field(char letter) const {
    return letter == delimiter_ || letter == '\0' || is_line_end(letter) ||
           (delimiter_ == ' ' && letter == '\t');
  }
  void take_record();
  bool take_quoted();
  std::string_view take_line();

  const char* text_;
  char delimiter_;
  size_t start_ = 0, next_;
  Comments comments_;
  bool comment_ = false;
  const char* fault_ = nullptr;
  std::vector<Field> fields_;
  std::deque<std::string> unescaped_;
};

/// The delimiter that cuts the first records into the same number of fields most often. Moves `start` past
/// the line "sep=;" with which Excel names one.
char choose_delimiter(const TextFile& file, size_t& start);

/// Whether Records would change `text`, or a reader take it for a comment, a missing value or a truth value,
/// were it written without quotes. For csv_field(), which knows the usual reasons.
bool needs_quotes(std::string_view text);

}  // namespace napgnn
