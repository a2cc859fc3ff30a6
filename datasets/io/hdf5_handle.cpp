#include "datasets/io/hdf5_handle.hpp"

#include <cstdlib>
#include <system_error>

#include "core/fail.hpp"

namespace napgnn::hdf5 {
namespace {

/// Keeps the innermost description, unless an outer one is known to say more.
herr_t keep_cause(unsigned /*depth*/, const H5E_error2_t* error, void* data) {
  std::string& cause = *static_cast<std::string*>(data);
  const std::string text = error->desc == nullptr ? "" : error->desc;
  const auto mentions = [&text](const char* part) { return text.find(part) != std::string::npos; };
  constexpr std::string_view kErrno = "errno = ";
  if (const size_t at = text.find(kErrno); at != std::string::npos) {
    cause = std::generic_category().message(std::atoi(text.c_str() + at + kErrno.size()));
  } else if (mentions("checksum") || mentions("inflate")) {
    cause = "the file is damaged (a checksum is wrong)";
  } else if (mentions("truncated file")) {
    cause = "the file is truncated";
  } else if (mentions("file signature not found")) {
    cause = "it is not an HDF5 file";
  } else if (mentions("conversion exception")) {
    cause = "a value is not a whole number, or is too large";
  } else if (mentions("bad version number")) {
    cause =
        "a newer HDF5 library wrote it in a layout that this one cannot read, or it is damaged; with h5py, "
        "leave out libver=\"latest\"";
  } else if (mentions("required filter")) {
    cause = "its compression is not available (gzip is)";
  } else {
    if (cause.empty()) cause = text;
    return 0;
  }
  return 1;
}

}  // namespace

Calls::Calls(std::string prefix) : prefix_(std::move(prefix)) {
  // At exit the library closes the files that are still open, and crashes on one that met a full disk.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Calls::~Calls() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Handle Calls::file_access() const {
  Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  // Locks fail on many network file systems, and a file is only ever renamed into place.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

void Calls::raise() const {
  std::string cause;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, &cause);
  fail(prefix_, cause.empty() ? "the HDF5 library failed" : cause);
}

hid_t native_type(Scalar type) {
  switch (type) {
    case Scalar::kUint8:
      return H5T_NATIVE_UINT8;
    case Scalar::kInt32:
      return H5T_NATIVE_INT32;
    case Scalar::kInt64:
      return H5T_NATIVE_INT64;
    case Scalar::kFloat:
      return H5T_NATIVE_FLOAT;
    case Scalar::kDouble:
      break;
  }
  return H5T_NATIVE_DOUBLE;
}

}  // namespace napgnn::hdf5
