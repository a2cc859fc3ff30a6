#include <algorithm>
#include <map>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "datasets/io/hdf5.hpp"
#include "datasets/io/hdf5_handle.hpp"

namespace napgnn {
namespace {

using hdf5::Calls;
using hdf5::Handle;

constexpr int64_t kChunkBytes = 256 << 10;  // Several fit the library's cache of 1 MiB an array.
constexpr unsigned kDeflateLevel = 1;       // Higher levels cost several times as much, and gain little.

/// Whole trailing axes while they fit, so that a chunk is finished before the next is begun. The axis that is
/// cut is cut evenly, because its last chunk is stored at full size.
std::vector<hsize_t> chunk_shape(const Shape& shape, int64_t item_bytes) {
  std::vector<hsize_t> chunk(shape.size());
  int64_t room = kChunkBytes / item_bytes;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t pieces = (shape[axis] - 1) / std::max<int64_t>(room, 1) + 1;
    chunk[axis] = (shape[axis] - 1) / pieces + 1;
    room /= shape[axis];
  }
  return chunk;
}

Handle space_of(const Calls& calls, const Shape& shape) {
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return calls.own(shape.empty() ? H5Screate(H5S_SCALAR)
                                 : H5Screate_simple(static_cast<int>(shape.size()), lengths.data(), nullptr));
}

Handle text_type(const Calls& calls, size_t bytes) {
  Handle type = calls.own(H5Tcopy(H5T_C_S1));
  calls.check(H5Tset_size(type, bytes));
  calls.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  calls.check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

/// The creation settings of a group, or of a file and so its root.
Handle group_settings(const Calls& calls, hid_t kind) {
  Handle creation = calls.own(H5Pcreate(kind));
  calls.check(H5Pset_obj_track_times(creation, false));
  calls.check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED));
  return creation;
}

}  // namespace

class Hdf5Writer::State {
 public:
  explicit State(const Destination& destination) : path_(destination.path), output_(destination) {
    const Calls calls = begin();
    const Handle access = calls.file_access();
    // The first format in which all metadata has checksums. Fixing it keeps the bytes across versions.
    calls.check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    const Handle creation = group_settings(calls, H5P_FILE_CREATE);
    file_ = calls.own(H5Fcreate(output_.temporary_path().c_str(), H5F_ACC_TRUNC, creation, access));
  }

  ~State() {
    const Calls quiet("");
    if (file_ >= 0 && H5Fflush(file_, H5F_SCOPE_LOCAL) < 0) {
      // Closing what cannot be flushed corrupts the library's state. Leave it open, and give back the space.
      for (auto& entry : arrays_) entry.second.id.release();
      file_.release();
      std::error_code ignored;
      std::filesystem::resize_file(output_.temporary_path(), 0, ignored);
    }
    arrays_.clear();
    file_ = Handle();
  }

  Calls begin() const { return Calls(path_ + ": cannot write"); }

  /// Makes `name` and the groups on the way to it.
  void create_group(const Calls& calls, const std::string& name) const {
    for (size_t end = 0; end != std::string::npos;) {
      end = name.find('/', end + 1);
      const std::string part = name.substr(0, end);
      if (calls.check(H5Lexists(file_, part.c_str(), H5P_DEFAULT)) != 0) continue;
      const Handle creation = group_settings(calls, H5P_GROUP_CREATE);
      calls.own(H5Gcreate2(file_, part.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT));
    }
  }

  void create(const Calls& calls, const std::string& name, hid_t type, const Shape& shape, Packing packing) {
    if (const size_t slash = name.rfind('/'); slash != std::string::npos && slash > 0) {
      create_group(calls, name.substr(0, slash));
    }
    const int64_t count = count_values(path_ + ": " + name, shape);
    const Handle creation = calls.own(H5Pcreate(H5P_DATASET_CREATE));
    calls.check(H5Pset_obj_track_times(creation, false));
    if (shape.empty()) {
      calls.check(H5Pset_layout(creation, H5D_COMPACT));  // Inside the header, and so under its checksum.
    } else if (count > 0) {
      const std::vector<hsize_t> chunk = chunk_shape(shape, static_cast<int64_t>(H5Tget_size(type)));
      calls.check(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
      if (packing == Packing::kDeflated) calls.check(H5Pset_deflate(creation, kDeflateLevel));
      calls.check(H5Pset_fletcher32(creation));
    }
    const Handle space = space_of(calls, shape);
    Handle id = calls.own(H5Dcreate2(file_, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    arrays_[name] = {std::move(id), shape, count};
  }

  void append(const Calls& calls, const std::string& name, hid_t type, const void* values, int64_t count) {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) fail(path_, name, ": the array was not created");
    OpenArray& array = found->second;
    if (count == 0) return;
    const int64_t slice = array.shape.empty() || array.count == 0 ? 1 : array.count / array.shape[0];
    if (count % slice != 0 || count > array.count - array.written) {
      fail(path_, name, ": ", count, " values after ", array.written, " do not fit ",
           shape_text(array.shape));
    }
    const Handle space = calls.own(H5Dget_space(array.id));
    Shape slab = array.shape;
    if (!slab.empty()) {
      slab[0] = count / slice;
      const std::vector<hsize_t> lengths(slab.begin(), slab.end());
      std::vector<hsize_t> start(slab.size());
      start[0] = array.written / slice;
      calls.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, lengths.data(), nullptr));
    }
    calls.check(H5Dwrite(array.id, type, space_of(calls, slab), space, H5P_DEFAULT, values));
    array.written += count;
  }

  void set_attribute(const Calls& calls, const std::string& object, const std::string& name, hid_t type,
                     const void* value) const {
    const Handle owner = calls.own(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
    const Handle attribute =
        calls.own(H5Acreate2(owner, name.c_str(), type, space_of(calls, {}), H5P_DEFAULT, H5P_DEFAULT));
    calls.check(H5Awrite(attribute, type, value));
  }

  void commit() {
    for (const auto& [name, array] : arrays_) {
      if (array.written == array.count) continue;
      fail(path_, name, ": ", array.written, " values do not fill ", shape_text(array.shape));
    }
    const Calls calls = begin();
    calls.check(H5Fflush(file_, H5F_SCOPE_LOCAL));
    arrays_.clear();
    calls.check(H5Fclose(file_.release()));
    output_.commit();
  }

 private:
  struct OpenArray {
    Handle id;
    Shape shape;
    int64_t count = 0;
    int64_t written = 0;
  };

  std::string path_;
  AtomicFile output_;
  Handle file_;
  /// Open until the end: closing one writes its cached chunks, and could not report a full disk.
  std::map<std::string, OpenArray> arrays_;
};

Hdf5Writer::Hdf5Writer(const Destination& destination) : state_(std::make_unique<State>(destination)) {}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::create_group(const std::string& name) { state_->create_group(state_->begin(), name); }

void Hdf5Writer::create_numbers(const std::string& name, Scalar type, const Shape& shape, Packing packing) {
  state_->create(state_->begin(), name, hdf5::native_type(type), shape, packing);
}

void Hdf5Writer::append_numbers(const std::string& name, Scalar type, const void* values, int64_t count) {
  state_->append(state_->begin(), name, hdf5::native_type(type), values, count);
}

void Hdf5Writer::write_strings(const std::string& name, const std::vector<std::string>& values) {
  size_t width = 1;
  for (const std::string& value : values) width = std::max(width, value.size());
  const Calls calls = state_->begin();
  const Handle type = text_type(calls, width);
  state_->create(calls, name, type, {std::ssize(values)}, Packing::kDeflated);
  // In blocks, because one long string pads all the others.
  std::string block;
  for (const std::string& value : values) {
    block.append(value).append(width - value.size(), '\0');
    if (std::ssize(block) < kChunkBytes && &value != &values.back()) continue;
    state_->append(calls, name, type, block.data(), static_cast<int64_t>(block.size() / width));
    block.clear();
  }
}

void Hdf5Writer::set_integer_attribute(const std::string& object, const std::string& name, int64_t value) {
  state_->set_attribute(state_->begin(), object, name, H5T_NATIVE_INT64, &value);
}

void Hdf5Writer::set_real_attribute(const std::string& object, const std::string& name, double value) {
  state_->set_attribute(state_->begin(), object, name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5Writer::set_text_attribute(const std::string& object, const std::string& name,
                                    const std::string& value) {
  const Calls calls = state_->begin();
  state_->set_attribute(calls, object, name, text_type(calls, std::max<size_t>(value.size(), 1)),
                        value.c_str());
}

void Hdf5Writer::set_note_attribute(const std::string& object, const std::string& name,
                                    const std::string& value) {
  const Calls calls = state_->begin();
  const char* const text = value.c_str();
  state_->set_attribute(calls, object, name, text_type(calls, H5T_VARIABLE), &text);
}

void Hdf5Writer::commit() { state_->commit(); }

}  // namespace napgnn
