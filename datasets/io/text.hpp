#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace napgnn {

/// How deep brackets, subgraphs and the like may nest in any format.
inline constexpr int kDeepestNesting = 200;

/// A text file in UTF-8, which can say on what line a position lies.
class TextFile {
 public:
  /// A table with types is read as CSV text that napgnn makes of it, with commas and decimal points.
  enum class Origin {
    kText,
    kSheet,
    kFrame,  ///< Its first row is the header, and exactly its text is in quotes.
  };

  /// Throws if `text` holds a zero byte.
  TextFile(std::string text, std::string place, Origin origin = Origin::kText);

  Origin origin() const { return origin_; }

  /// Followed by a zero byte, and holding none.
  std::string_view text() const { return text_; }
  const std::string& place() const { return place_; }

  /// Between two positions.
  int64_t count_line_ends(size_t from, size_t to) const;

  /// "FILE: line 3". Slow, so for messages only.
  std::string place_of(size_t position) const;

  template <class... Parts>
  [[noreturn]] void fail_at(size_t position, const Parts&... parts) const {
    fail(place_of(position), parts...);
  }

 private:
  std::string place_;
  std::string text_;
  Origin origin_;
};

/// Walks the lines of a text that hold anything, as words between spaces and tabs.
class Lines {
 public:
  explicit Lines(const TextFile& file) : file_(file) {}

  bool next();
  const std::vector<std::string_view>& words() const { return words_; }
  size_t position() const { return start_; }

  /// Takes the first character off the line.
  void drop_comment_mark() {
    words_[0].remove_prefix(1);
    if (words_[0].empty()) words_.erase(words_.begin());
  }

  int64_t integer(size_t word) const;

  /// Finite. Takes Fortran's 1.5D+3 and a decimal comma too.
  double real(size_t word) const;

  template <class... Parts>
  [[noreturn]] void fail_here(const Parts&... parts) const {
    file_.fail_at(start_, parts...);
  }

 private:
  std::string_view at(size_t word) const;

  const TextFile& file_;
  size_t start_ = 0, next_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace napgnn
