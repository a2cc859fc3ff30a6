#include "datasets/io/npz.hpp"

#include <algorithm>

#include "datasets/io/unicode.hpp"

namespace napgnn {

NpyArray read_npz_array(const std::filesystem::path& path, const std::string& name) {
  return {Archive(path).read(name + ".npy"), path.string() + ": " + name};
}

void NpzWriter::begin(const std::string& name, Scalar type, int64_t item_bytes, const Shape& shape) {
  const std::string header = npy_header(type, shape);
  zip_.begin(name + ".npy", std::ssize(header) + count_values(name, shape, item_bytes) * item_bytes);
  zip_.append(header);
}

void NpzWriter::write_booleans(const std::string& name, const Shape& shape,
                               const std::vector<uint8_t>& values) {
  const std::string header = npy_header("b1", shape);
  zip_.begin(name + ".npy", std::ssize(header) + std::ssize(values));
  zip_.append(header);
  append(values);
}

void NpzWriter::write_strings(const std::string& name, const std::vector<std::string>& values) {
  size_t width = 1;
  for (const std::string& value : values) width = std::max(width, code_points(value).size());
  const std::string header = npy_header("U" + std::to_string(width), {std::ssize(values)});
  zip_.begin(name + ".npy", static_cast<int64_t>(header.size() + values.size() * width * sizeof(char32_t)));
  zip_.append(header);
  for (const std::string& value : values) {
    std::u32string padded = code_points(value);
    padded.resize(width);
    append(std::span<const char32_t>(padded));
  }
}

}  // namespace napgnn
