#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/fail.hpp"
#include "core/system_memory.hpp"

namespace napgnn {
namespace {

std::string temporary_prefix(const std::filesystem::path& path) {
  return concat(".", path.filename().string(), ".partial-");
}

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  // A rename would put a plain file in the place of a device or a pipe.
  std::error_code ignored;
  const auto status = std::filesystem::status(path_, ignored);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    fail(path_.string(), "cannot write: it exists and is not a plain file");
  }
  static std::atomic<int> serial = 0;
  temporary_ = path_.parent_path() / concat(temporary_prefix(path_), getpid(), "-", serial++);
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_with_errno();
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_with_errno();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  // Some file systems report a full disk only on the sync.
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno();
}

void AtomicFile::fail_with_errno() const {
  const std::string cause = errno_text();
  fail(path_.string(), "cannot write: ", cause);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string read_file(const std::filesystem::path& path) {
  const auto closer = [](FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<FILE, decltype(closer)> file(std::fopen(path.c_str(), "rbe"), closer);
  if (!file) fail(path.string(), "cannot read: ", errno_text());
  std::string bytes;
  std::error_code unknown_size;
  const auto size = std::filesystem::file_size(path, unknown_size);
  if (!unknown_size) reserve_large(bytes, size);
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail(path.string(), "cannot read: ", errno_text());
  return bytes;
}

void remove_stale_temporaries(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string prefix = temporary_prefix(path);
  const auto folder = path.has_parent_path() ? path.parent_path() : ".";
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) std::filesystem::remove_all(entry, ignored);
  }
}

}  // namespace napgnn
