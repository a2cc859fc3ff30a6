#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/io/array.hpp"

namespace napgnn {

/// The data in a Python pickle of any protocol. It knows numbers, strings, plain containers, NumPy's arrays
/// and SciPy's sparse matrices, and refuses every other name. A call is only ever recorded, never made.
class Pickle {
 public:
  Pickle(std::string_view bytes, std::string place);

  /// The array or sparse matrix that the pickle holds, dense.
  Array<float> matrix() const;

  /// The dictionary that it holds, from integers to lists or sets of integers, as a pair for each of those. A
  /// key with none gives nothing, but counts towards `largest`.
  std::vector<std::pair<int64_t, int64_t>> neighbors(int64_t& largest) const;

  struct Value {
    enum class Kind { kNone, kInteger, kReal, kText, kList, kDictionary, kName, kCall };

    Kind kind = Kind::kNone;
    int64_t integer = 0;
    std::string text;              ///< Or the name, which for a call is that of what was called.
    std::vector<Value*> items;     ///< Of a dictionary, keys and values in turn. Of a call, its arguments.
    const Value* state = nullptr;  ///< What was given to the result of a call.
  };

 private:
  Array<double> array(const Value& value) const;
  int64_t integer(const Value& value) const;
  const Value& item(const Value* value, size_t index) const;
  const Value& member(const Value& object, const std::vector<std::string_view>& names) const;

  std::string place_;
  size_t size_;
  std::deque<Value> values_;  ///< FieldSet, so that neither deep nesting nor a cycle troubles a destructor.
  const Value* root_;
};

}  // namespace napgnn
