#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/atomic_file.hpp"
#include "datasets/io/array.hpp"

// Every object is named by its path from the root, such as "nap/weights/key.bias"; "/" is the root. T is
// uint8_t, int32_t, int64_t, float or double. A failure is one Error that names the file and the object.

namespace napgnn {

class BorrowedNumbers;

class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path);
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;
  ~Hdf5Reader();

  bool has(const std::string& name) const;
  bool is_group(const std::string& name) const;

  /// In the order of their creation if the file records it, and otherwise by name.
  std::vector<std::string> members(const std::string& group = "/") const;

  Shape shape(const std::string& name) const;
  bool is_float32(const std::string& name) const;

  /// Converts from any stored number type. An integer T refuses values that it cannot hold exactly.
  template <class T>
  Array<T> read(const std::string& name) const {
    Array<T> array{shape(name), {}};
    array.values.resize(checked_count(name));
    read_into(name, scalar_of<T>(), array.values.data());
    return array;
  }

  /// A float32 matrix as it lies in the file, which is mapped into memory, once its checksums have held. Null
  /// if it is packed, of another type, or not stored in whole rows.
  std::shared_ptr<const BorrowedNumbers> map_rows(const std::string& name) const;

  /// Of fixed or variable length.
  std::vector<std::string> read_strings(const std::string& name) const;

  bool has_attribute(const std::string& object, const std::string& name) const;
  int64_t integer_attribute(const std::string& object, const std::string& name) const;
  double real_attribute(const std::string& object, const std::string& name) const;
  std::string text_attribute(const std::string& object, const std::string& name) const;

  /// The file and the object, for messages.
  std::string place(const std::string& name) const;

 private:
  /// Refuses a size that the file's bytes cannot account for.
  int64_t checked_count(const std::string& name) const;
  void read_into(const std::string& name, Scalar type, void* values) const;

  std::string path_;
  int64_t file_ = -1;
};

/// Writes a file that appears at commit(), whole, or not at all. Missing groups on the way to a name are
/// made. Data and metadata carry checksums, and no time is recorded: the same calls give the same bytes.
class Hdf5Writer {
 public:
  enum class Packing { kPlain, kDeflated };

  explicit Hdf5Writer(const Destination& destination);
  Hdf5Writer(const Hdf5Writer&) = delete;
  Hdf5Writer& operator=(const Hdf5Writer&) = delete;
  ~Hdf5Writer();

  void create_group(const std::string& name);

  /// Declares an array, which append() must fill before commit(). Several may be filled in turns.
  template <class T>
  void create(const std::string& name, const Shape& shape, Packing packing = Packing::kPlain) {
    create_numbers(name, scalar_of<T>(), shape, packing);
  }

  /// Adds whole slices along the first axis, after those already there.
  template <class T>
  void append(const std::string& name, std::span<const T> values) {
    append_numbers(name, scalar_of<T>(), values.data(), std::ssize(values));
  }
  template <class T>
  void append(const std::string& name, const std::vector<T>& values) {
    append(name, std::span<const T>(values));
  }

  template <class T>
  void write(const std::string& name, const Shape& shape, const std::vector<T>& values,
             Packing packing = Packing::kPlain) {
    create<T>(name, shape, packing);
    append(name, values);
  }

  /// Text, here and in attributes, is UTF-8 of fixed length: HDF5 keeps strings of variable length in a heap
  /// that has no checksum.
  void write_strings(const std::string& name, const std::vector<std::string>& values);

  void set_integer_attribute(const std::string& object, const std::string& name, int64_t value);
  void set_real_attribute(const std::string& object, const std::string& name, double value);
  void set_text_attribute(const std::string& object, const std::string& name, const std::string& value);

  /// For notes that only other programs read: text of variable length, which h5py gives as str, not bytes.
  void set_note_attribute(const std::string& object, const std::string& name, const std::string& value);

  void commit();

 private:
  void create_numbers(const std::string& name, Scalar type, const Shape& shape, Packing packing);
  void append_numbers(const std::string& name, Scalar type, const void* values, int64_t count);

  class State;
  std::unique_ptr<State> state_;
};

}  // namespace napgnn
