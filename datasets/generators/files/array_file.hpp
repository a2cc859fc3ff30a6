#pragma once

// The container of generated data: named arrays and one JSON description, in either an .h5 or an .npz file.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "datasets/io/hdf5.hpp"
#include "datasets/io/npz.hpp"

namespace napgnn {

class ArrayFileWriter {
 public:
  /// Throws UsageError unless the extension names one of the two formats.
  explicit ArrayFileWriter(const Destination& destination);

  /// Whether several arrays may be begun, and then filled in turns.
  bool interleaves() const { return hdf5_.has_value(); }

  template <class T>
  void begin(const std::string& name, const Shape& shape) {
    hdf5_ ? hdf5_->create<T>(name, shape, Hdf5Writer::Packing::kDeflated) : npz_->begin<T>(name, shape);
  }

  /// Whole slices along the first axis.
  template <class T>
  void append(const std::string& name, const std::vector<T>& values) {
    hdf5_ ? hdf5_->append(name, values) : npz_->append(values);
  }

  template <class T>
  void write(const std::string& name, const std::vector<T>& values) {
    begin<T>(name, {std::ssize(values)});
    append(name, values);
  }

  /// A note for other programs, where the format has attributes.
  void annotate(const std::string& name, const std::string& key, std::string_view value);

  void commit(const std::string& description);

 private:
  std::optional<Hdf5Writer> hdf5_;
  std::optional<NpzWriter> npz_;
};

class ArrayFileReader {
 public:
  /// Whether ArrayFileWriter made it.
  static bool recognises(const std::filesystem::path& path);

  explicit ArrayFileReader(const std::filesystem::path& path);

  std::string description() const;

  /// The file and the array, for messages.
  std::string place(const std::string& name) const { return path_.string() + ": " + name; }

  /// Throws unless the array has that shape.
  template <class T>
  std::vector<T> read(const std::string& name, const Shape& shape) const {
    if (hdf5_) {
      check_shape(name, hdf5_->shape(name), shape);
      return hdf5_->read<T>(name).values;
    }
    const NpyArray array = read_npz_array(path_, name);
    check_shape(name, array.shape(), shape);
    return array.numbers<T>();
  }

 private:
  void check_shape(const std::string& name, const Shape& found, const Shape& expected) const;

  std::filesystem::path path_;
  std::optional<Hdf5Reader> hdf5_;
};

}  // namespace napgnn
