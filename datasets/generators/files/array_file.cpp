#include "datasets/generators/files/array_file.hpp"

#include <algorithm>
#include <fstream>

#include "core/fail.hpp"
#include "datasets/io/input.hpp"

namespace napgnn {
namespace {

/// An attribute of an .h5 file's root, or an array of bytes in an .npz file.
constexpr const char* kDescription = "napgnn_generated";

bool starts_with(const std::filesystem::path& path, std::string_view magic) {
  std::string head(magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head == magic;
}

bool is_hdf5(const std::filesystem::path& path) { return starts_with(path, "\x89HDF"); }

}  // namespace

ArrayFileWriter::ArrayFileWriter(const Destination& destination) {
  const std::filesystem::path& path = destination.path;
  if (ends_with_any_case(path.native(), ".h5") || ends_with_any_case(path.native(), ".hdf5")) {
    hdf5_.emplace(destination);
  } else if (ends_with_any_case(path.native(), ".npz")) {
    npz_.emplace(destination);
  } else {
    fail_usage(path.string(), ": the output's name must end in .h5, .hdf5 or .npz");
  }
}

void ArrayFileWriter::annotate(const std::string& name, const std::string& key, std::string_view value) {
  if (hdf5_) hdf5_->set_note_attribute(name, key, std::string(value));
}

void ArrayFileWriter::commit(const std::string& description) {
  if (hdf5_) {
    hdf5_->set_text_attribute("/", kDescription, description);
    hdf5_->commit();
  } else {
    write(kDescription, std::vector<uint8_t>(description.begin(), description.end()));
    npz_->commit();
  }
}

bool ArrayFileReader::recognises(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return false;
  if (is_hdf5(path)) return Hdf5Reader(path).has_attribute("/", kDescription);
  if (!starts_with(path, "PK\x03\x04")) return false;
  const Archive archive(path);
  return std::count(archive.names().begin(), archive.names().end(), concat(kDescription, ".npy")) > 0;
}

ArrayFileReader::ArrayFileReader(const std::filesystem::path& path) : path_(path) {
  if (is_hdf5(path)) hdf5_.emplace(path);
}

std::string ArrayFileReader::description() const {
  if (hdf5_) return hdf5_->text_attribute("/", kDescription);
  const std::vector<uint8_t> bytes = read_npz_array(path_, kDescription).numbers<uint8_t>();
  return {bytes.begin(), bytes.end()};
}

void ArrayFileReader::check_shape(const std::string& name, const Shape& found, const Shape& expected) const {
  if (found != expected)
    fail(place(name), "the shape is ", shape_text(found), "; expected ", shape_text(expected));
}

}  // namespace napgnn
