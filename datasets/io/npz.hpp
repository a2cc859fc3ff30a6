#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "datasets/io/archive.hpp"
#include "datasets/io/npy.hpp"

namespace napgnn {

/// One array of an .npz file, by the name that NumPy gives it.
NpyArray read_npz_array(const std::filesystem::path& path, const std::string& name);

/// Writes an .npz file that appears at commit(), whole, or not at all. The same calls give the same bytes.
/// T is uint8_t, int32_t, int64_t, float or double.
class NpzWriter {
 public:
  explicit NpzWriter(const Destination& destination) : zip_(destination) {}

  /// Starts an array, which append() must fill before the next one: a zip cannot interleave its members.
  template <class T>
  void begin(const std::string& name, const Shape& shape) {
    begin(name, scalar_of<T>(), sizeof(T), shape);
  }

  /// Adds row-major values, of the type given to begin().
  template <class T>
  void append(std::span<const T> values) {
    zip_.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  template <class T>
  void append(const std::vector<T>& values) {
    append(std::span<const T>(values));
  }

  template <class T>
  void write(const std::string& name, const Shape& shape, const std::vector<T>& values) {
    begin<T>(name, shape);
    append(values);
  }

  void write_booleans(const std::string& name, const Shape& shape, const std::vector<uint8_t>& values);
  void write_strings(const std::string& name, const std::vector<std::string>& values);

  void commit() { zip_.commit(); }

 private:
  void begin(const std::string& name, Scalar type, int64_t item_bytes, const Shape& shape);

  ZipWriter zip_;
};

}  // namespace napgnn
