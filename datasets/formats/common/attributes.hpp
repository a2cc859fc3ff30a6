#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/fail.hpp"
#include "datasets/formats/common/read_options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// What a file says of a value's type.
enum class Cell : char {
  kString = 1,   ///< Text, whatever it looks like.
  kText,         ///< Declared as text, which many programs do with numbers too.
  kValue,        ///< A number if it spells one, and otherwise text.
  kList,         ///< Numbers between commas, perhaps in brackets; otherwise text.
  kField,        ///< From a table: it may also be a word for "missing", or have a decimal comma.
  kQuotedField,  ///< The same, but among text a word such as "NA" is itself.
};

/// About what a value or an edge takes while it is read, for defaults and groups that stand for many.
inline constexpr int64_t kBytesForAValue = 64;

/// An entry of ReadOptions::text_columns. `unit` is "node", "edge" or "graph".
std::string text_column_key(std::string_view unit, std::string_view name);

struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// Collects the named values of nodes, edges or graphs in any order, and then gives each column its type.
class Attributes {
 public:
  struct Context {
    std::string place;
    const ReadOptions& options;
    const Notify& notify;
    bool semicolons = false;                             ///< Which suggests decimal commas.
    std::function<std::string(int64_t)> place_of_row{};  ///< Optional, for errors.
  };

  explicit Attributes(std::string unit) : unit_(std::move(unit)) {}

  /// The number of the column, which is added if it is new.
  size_t column(std::string_view name);

  /// The last value given for a row counts. An empty one is missing. `text` holds no zero byte.
  void set(size_t column, int64_t row, Cell kind, std::string_view text);
  void set(std::string_view name, int64_t row, Cell kind, std::string_view text) {
    set(column(name), row, kind, text);
  }

  /// A column holds numbers if all of its values are numbers that would survive as such, which 007 and
  /// integers past 2^53 would not. Any other holds categories. Every role is kAttribute.
  std::vector<Column> finish(int64_t rows, const Context& context) &&;

  struct Values {
    std::string name;
    std::vector<uint32_t> rows;
    std::string cells;  ///< For each of `rows`: its kind, its text and a zero byte.
  };

 private:
  std::string unit_;
  std::vector<Values> columns_;
  std::unordered_map<std::string, size_t, StringHash, std::equal_to<>> numbers_;
};

}  // namespace napgnn
