// Leaves a large matrix in its file. The system reads its pages as they are needed, and drops them when
// memory is short.

#include <sys/mman.h>
#include <sys/stat.h>

#include "core/borrowed_numbers.hpp"
#include "datasets/io/hdf5.hpp"
#include "datasets/io/hdf5_handle.hpp"

namespace napgnn {
namespace {

using hdf5::Calls;
using hdf5::Handle;

/// The rows of a chunk, or 0 if the file's bytes are not plain rows. A checksum follows its chunk's values.
int64_t plain_block_rows(const Calls& calls, hid_t creation, const Shape& shape) {
  if (H5Pget_external_count(creation) != 0) return 0;
  if (H5Pget_layout(creation) == H5D_CONTIGUOUS) return shape[0];
  hsize_t chunk[2];
  if (H5Pget_layout(creation) != H5D_CHUNKED || H5Pget_chunk(creation, 2, chunk) != 2) return 0;
  for (int filter = calls.check(H5Pget_nfilters(creation)); filter-- > 0;) {
    if (H5Pget_filter2(creation, filter, nullptr, nullptr, nullptr, 0, nullptr, nullptr) !=
        H5Z_FILTER_FLETCHER32)
      return 0;
  }
  return static_cast<int64_t>(chunk[1]) == shape[1] ? static_cast<int64_t>(chunk[0]) : 0;
}

}  // namespace

std::shared_ptr<const BorrowedNumbers> Hdf5Reader::map_rows(const std::string& name) const {
  const Shape lengths = shape(name);
  const Calls calls(place(name) + ": cannot read");
  const Handle array = calls.own(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  const Handle creation = calls.own(H5Dget_create_plist(array));
  hsize_t user_block = 0;
  calls.check(H5Pget_userblock(calls.own(H5Fget_create_plist(file_)), &user_block));
  if (lengths.size() != 2 || user_block != 0 ||
      H5Tequal(calls.own(H5Dget_type(array)), H5T_NATIVE_FLOAT) <= 0)
    return nullptr;
  BorrowedNumbers numbers = {lengths[0], plain_block_rows(calls, creation, lengths)};
  if (numbers.block_rows <= 0) return nullptr;

  void* handle = nullptr;  // The open file, since its name may stand for another by now.
  calls.check(H5Fget_vfd_handle(file_, H5P_DEFAULT, &handle));
  const int descriptor = *static_cast<int*>(handle);
  struct stat status = {};
  if (fstat(descriptor, &status) != 0 || 4.0 * lengths[0] * lengths[1] > static_cast<double>(status.st_size))
    return nullptr;
  const auto size = static_cast<size_t>(status.st_size);
  void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED) return nullptr;
  numbers.owner = std::shared_ptr<void>(bytes, [size](void* mapped) { munmap(mapped, size); });

  const bool chunked = H5Pget_layout(creation) == H5D_CHUNKED;
  const Handle space = calls.own(H5Dget_space(array));
  std::vector<float> block;
  for (int64_t first = 0; first < numbers.rows; first += numbers.block_rows) {
    const hsize_t start[] = {static_cast<hsize_t>(first), 0};
    const hsize_t count[] = {static_cast<hsize_t>(std::min(numbers.block_rows, numbers.rows - first)),
                             static_cast<hsize_t>(lengths[1])};
    haddr_t address = H5Dget_offset(array);
    hsize_t stored = 0;
    unsigned skipped_filters = 0;
    if (chunked) calls.check(H5Dget_chunk_info_by_coord(array, start, &skipped_filters, &address, &stored));
    if (address > size || count[0] * count[1] * sizeof(float) > size - address) return nullptr;
    numbers.blocks.push_back(static_cast<const std::byte*>(bytes) + address);
    if (!chunked) break;
    block.resize(count[0] * count[1]);
    calls.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, count, nullptr));
    calls.check(H5Dread(array, H5T_NATIVE_FLOAT, calls.own(H5Screate_simple(2, count, nullptr)), space,
                        H5P_DEFAULT, block.data()));
  }
  return std::make_shared<BorrowedNumbers>(std::move(numbers));
}

}  // namespace napgnn
