#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "datasets/io/hdf5.hpp"
#include "datasets/io/hdf5_handle.hpp"

namespace napgnn {
namespace {

using hdf5::Calls;
using hdf5::Handle;

constexpr int64_t kBestDeflateRatio = 1100;
constexpr int64_t kUnwrittenBytes = 64 << 20;  // An array may be left at its fill value, and take no room.
constexpr int64_t kTextBlockBytes = 16 << 20;

/// One open group or array.
struct Opened : Calls {
  Opened(const Hdf5Reader& reader, hid_t file, const std::string& name)
      : Calls(reader.place(name) + ": cannot read"), where(reader.place(name)) {
    if (!reader.has(name)) fail(where, "it is missing");
    id = own(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  }

  hid_t array() const {
    if (H5Iget_type(id) != H5I_DATASET) fail(where, "it is not an array");
    return id;
  }

  Handle single_attribute(const std::string& name) const {
    if (check(H5Aexists(id, name.c_str())) == 0) fail(where, "the attribute '", name, "' is missing");
    Handle attribute = own(H5Aopen(id, name.c_str(), H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(own(H5Aget_space(attribute))) != 1) {
      fail(where, "the attribute '", name, "' is not a single value");
    }
    return attribute;
  }

  template <class T>
  T number_attribute(const std::string& name) const {
    const Handle attribute = single_attribute(name);
    if (!holds_numbers(own(H5Aget_type(attribute))))
      fail(where, "the attribute '", name, "' is not a number");
    T value{};
    check(H5Aread(attribute, hdf5::native_type(scalar_of<T>()), &value));
    return value;
  }

  /// Appends `count` strings of `type` to `strings`; `fill` reads their stored form into a buffer.
  void take_strings(hid_t type, int64_t count, const std::function<herr_t(void*)>& fill,
                    std::vector<std::string>& strings) const {
    if (H5Tget_class(type) != H5T_STRING) fail(where, "expected text");
    if (check(H5Tis_variable_str(type)) != 0) {
      std::vector<char*> pointers(count);
      check(fill(pointers.data()));
      for (char* pointer : pointers) {
        strings.emplace_back(pointer == nullptr ? "" : pointer);
        H5free_memory(pointer);
      }
      return;
    }
    const size_t width = H5Tget_size(type);
    const char padding = H5Tget_strpad(type) == H5T_STR_SPACEPAD ? ' ' : '\0';
    std::string block(width * count, '\0');
    check(fill(block.data()));
    for (int64_t i = 0; i < count; ++i) {
      const std::string_view text(block.data() + i * width, width);
      strings.emplace_back(text.substr(0, text.find_last_not_of(padding) + 1));
    }
  }

  static bool holds_numbers(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM;  // h5py's booleans are an enum.
  }

  std::string where;
  Handle id;
};

H5T_conv_ret_t refuse_inexact(H5T_conv_except_t, hid_t, hid_t, void*, void*, void*) { return H5T_CONV_ABORT; }

herr_t collect_name(hid_t, const char* name, const H5L_info_t*, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path) : path_(path) {
  if (std::error_code error; !std::filesystem::exists(std::filesystem::status(path, error)))
    fail_to_read(path, error);
  const Calls calls(path_ + ": cannot read");
  file_ = calls.check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, calls.file_access()));
}

Hdf5Reader::~Hdf5Reader() {
  const Calls quiet("");
  H5Fclose(file_);
}

std::string Hdf5Reader::place(const std::string& name) const {
  return name == "/" ? path_ : path_ + ": " + name;
}

bool Hdf5Reader::has(const std::string& name) const {
  if (name == "/") return true;
  const Calls calls(place(name) + ": cannot read");
  for (size_t end = 0; end != std::string::npos;) {  // HDF5 fails if a group on the way is missing.
    end = name.find('/', end + 1);
    const std::string part = name.substr(0, end);
    if (calls.check(H5Lexists(file_, part.c_str(), H5P_DEFAULT)) == 0) return false;
    H5L_info_t link;
    calls.check(H5Lget_info(file_, part.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD) fail(place(part), "it is a link, and links are not followed");
  }
  return true;
}

bool Hdf5Reader::is_group(const std::string& name) const {
  return has(name) && H5Iget_type(Opened(*this, file_, name).id) == H5I_GROUP;
}

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  const Opened object(*this, file_, group);
  if (H5Iget_type(object.id) != H5I_GROUP) fail(object.where, "it is not a group");
  unsigned order = 0;
  object.check(H5Pget_link_creation_order(object.own(H5Gget_create_plist(object.id)), &order));
  const H5_index_t index = (order & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
  std::vector<std::string> names;
  // Sorting would have HDF5 build a table, which it frees wrongly if the group turns out to be damaged.
  object.check(H5Literate(object.id, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names));
  names.clear();
  object.check(H5Literate(object.id, index, H5_ITER_INC, nullptr, collect_name, &names));
  return names;
}

bool Hdf5Reader::is_float32(const std::string& name) const {
  const Opened object(*this, file_, name);
  const Handle type = object.own(H5Dget_type(object.array()));
  return H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
}

Shape Hdf5Reader::shape(const std::string& name) const {
  const Opened object(*this, file_, name);
  const Handle space = object.own(H5Dget_space(object.array()));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> lengths(object.check(H5Sget_simple_extent_ndims(space)));
  object.check(H5Sget_simple_extent_dims(space, lengths.data(), nullptr));
  return {lengths.begin(), lengths.end()};
}

int64_t Hdf5Reader::checked_count(const std::string& name) const {
  const Opened object(*this, file_, name);
  const Handle creation = object.own(H5Dget_create_plist(object.array()));
  if (H5Pget_external_count(creation) != 0 || H5Pget_layout(creation) == H5D_VIRTUAL) {
    fail(object.where, "its values lie in other files, which are not read");
  }
  const auto item_bytes = static_cast<int64_t>(H5Tget_size(object.own(H5Dget_type(object.id))));
  const Shape lengths = shape(name);
  const int64_t count = count_values(object.where, lengths, std::max<int64_t>(item_bytes, sizeof(double)));
  hsize_t file_bytes = 0;
  object.check(H5Fget_filesize(file_, &file_bytes));
  if ((count * item_bytes - kUnwrittenBytes) / kBestDeflateRatio > static_cast<int64_t>(file_bytes)) {
    fail(object.where, "the shape ", shape_text(lengths), " is more than the file holds");
  }
  require_memory(object.where, count * static_cast<int64_t>(sizeof(float)));
  return count;
}

void Hdf5Reader::read_into(const std::string& name, Scalar type, void* values) const {
  const Opened object(*this, file_, name);
  if (values == nullptr) return;  // An empty array, of whatever type.
  if (!Opened::holds_numbers(object.own(H5Dget_type(object.array())))) fail(object.where, "expected numbers");
  const Handle transfer = object.own(H5Pcreate(H5P_DATASET_XFER));
  if (type != Scalar::kFloat && type != Scalar::kDouble) {
    object.check(H5Pset_type_conv_cb(transfer, refuse_inexact, nullptr));
  }
  object.check(H5Dread(object.id, hdf5::native_type(type), H5S_ALL, H5S_ALL, transfer, values));
}

std::vector<std::string> Hdf5Reader::read_strings(const std::string& name) const {
  const int64_t count = checked_count(name);
  const Opened object(*this, file_, name);
  if (shape(name).size() != 1)
    fail(object.where, "its shape is ", shape_text(shape(name)), "; expected a list");
  const Handle type = object.own(H5Dget_type(object.id));
  const Handle space = object.own(H5Dget_space(object.id));
  // In blocks, because one long string pads all the others.
  const int64_t block = kTextBlockBytes / static_cast<int64_t>(H5Tget_size(type) + 1) + 1;
  std::vector<std::string> strings;
  for (int64_t done = 0; done < count; done += block) {
    const hsize_t start = done;
    const hsize_t length = std::min(block, count - done);
    object.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &length, nullptr));
    const Handle memory = object.own(H5Screate_simple(1, &length, nullptr));
    const auto fill = [&](void* buffer) {
      return H5Dread(object.id, type, memory, space, H5P_DEFAULT, buffer);
    };
    object.take_strings(type, static_cast<int64_t>(length), fill, strings);
  }
  return strings;
}

bool Hdf5Reader::has_attribute(const std::string& object, const std::string& name) const {
  const Opened opened(*this, file_, object);
  return opened.check(H5Aexists(opened.id, name.c_str())) != 0;
}

int64_t Hdf5Reader::integer_attribute(const std::string& object, const std::string& name) const {
  const Opened opened(*this, file_, object);
  const auto real = opened.number_attribute<double>(name);
  if (real != std::floor(real)) fail(opened.where, "the attribute '", name, "' is not a whole number");
  return opened.number_attribute<int64_t>(name);
}

double Hdf5Reader::real_attribute(const std::string& object, const std::string& name) const {
  return Opened(*this, file_, object).number_attribute<double>(name);
}

std::string Hdf5Reader::text_attribute(const std::string& object, const std::string& name) const {
  const Opened opened(*this, file_, object);
  const Handle attribute = opened.single_attribute(name);
  const Handle type = opened.own(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING) fail(opened.where, "the attribute '", name, "' is not text");
  std::vector<std::string> strings;
  const auto fill = [&](void* buffer) { return H5Aread(attribute, type, buffer); };
  opened.take_strings(type, 1, fill, strings);
  return strings.front();
}

}  // namespace napgnn
