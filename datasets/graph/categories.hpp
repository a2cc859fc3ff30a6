#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Builds a categorical column row by row.
class CategoryBuilder {
 public:
  /// An empty name is a missing value.
  void add(std::string_view name);

  /// The categories are sorted by value if all are numbers, and otherwise as text, with runs of digits by
  /// value: a2 before a10.
  Column finish(std::string name, Role role) &&;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> known_;
  std::vector<int32_t> codes_;
};

}  // namespace napgnn
