#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace napgnn {

/// No axes means one value.
using Shape = std::vector<int64_t>;

template <class T>
struct Array {
  Shape shape;
  std::vector<T> values;  ///< Row-major.
};

/// What a stored array holds. Booleans count as integers.
enum class ValueKind { kInteger, kReal, kText, kOther };

/// The number types that arrays are read into and written from.
enum class Scalar { kUint8, kInt32, kInt64, kFloat, kDouble };

template <class T>
constexpr Scalar scalar_of() {
  if constexpr (std::is_same_v<T, uint8_t>) return Scalar::kUint8;
  if constexpr (std::is_same_v<T, int32_t>) return Scalar::kInt32;
  if constexpr (std::is_same_v<T, int64_t>) return Scalar::kInt64;
  if constexpr (std::is_same_v<T, float>) return Scalar::kFloat;
  static_assert(std::is_same_v<T, uint8_t> || std::is_same_v<T, int32_t> || std::is_same_v<T, int64_t> ||
                std::is_same_v<T, float> || std::is_same_v<T, double>);
  return Scalar::kDouble;
}

/// "[3, 4]"
std::string shape_text(const Shape& shape);

/// The number of values. Throws, naming `where`, if an axis is negative or the bytes would overflow.
int64_t count_values(std::string_view where, const Shape& shape, int64_t item_bytes = 1);

/// Half of the memory that this process may use.
int64_t memory_limit();

/// Throws, naming `where`, if `bytes` is more than that. For sizes that a file
/// declares and need not back with data.
void require_memory(std::string_view where, int64_t bytes);

}  // namespace napgnn
