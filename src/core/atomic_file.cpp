#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "core/fail.hpp"
#include "core/system_memory.hpp"

namespace napgnn {
namespace {

std::string temporary_prefix(const std::filesystem::path& path) {
  return concat(".", path.filename().string(), ".partial-");
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Unlike canonical(), it also follows a link to a file that is yet to be made.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int kMostLinks = 40;  // Linux's own limit.
  std::error_code no_link;
  for (int followed = 0; followed < kMostLinks; ++followed) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

[[noreturn]] void fail_as_existing(const std::filesystem::path& path) {
  throw ExistingFileError(path.string() + ": it exists; give --force to replace it");
}

}  // namespace

void check_destination(const Destination& destination) {
  namespace fs = std::filesystem;
  const fs::path& path = destination.path;
  if (path == kStandardStream) return;
  std::error_code unknown;
  for (const fs::path& input : destination.inputs) {
    if (!fs::equivalent(path, input, unknown)) continue;
    fail(path.string(), "it is ", input == path ? "" : concat("the same file as ", input.string(), ", "),
         "an input, which is never replaced; name another output");
  }
  if (destination.replace || (fs::is_directory(path, unknown) && fs::is_empty(path, unknown))) return;
  if (fs::exists(fs::symlink_status(path, unknown))) fail_as_existing(path);
}

AtomicFile::AtomicFile(const Destination& destination)
    : path_(destination.path),
      target_(path_ == kStandardStream ? std::filesystem::temp_directory_path() / "napgnn"
                                       : follow_links(path_)),
      replace_(destination.replace) {
  check_destination(destination);
  struct stat earlier = {};
  const bool printed = path_ == kStandardStream;
  const bool exists = !printed && stat(path_.c_str(), &earlier) == 0;
  if (!printed && !exists && errno == ELOOP) fail_with_errno();
  // A rename would put a plain file in the place of a device or a pipe.
  if (exists && !S_ISREG(earlier.st_mode))
    fail(path_.string(), "cannot write: it exists and is not a plain file");
  static std::atomic<int> serial = 0;
  temporary_ = target_.parent_path() / concat(temporary_prefix(target_), getpid(), "-", serial++);
  // The earlier file may be private, so its successor is too until commit() sets the mode.
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (printed ? O_EXCL : O_TRUNC),
                     exists || printed ? 0600 : 0666);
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
  if (path_ == kStandardStream) {
    const std::string bytes = read_file(temporary_);
    unlink(temporary_.c_str());  // A closed pipe may end the process.
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
      fail_with_errno();
    return;
  }
  if (struct stat earlier = {}; stat(target_.c_str(), &earlier) == 0) {
    // Where the group cannot be kept, its rights must not pass to another.
    const bool same_group = fchown(descriptor_, static_cast<uid_t>(-1), earlier.st_gid) == 0;
    fchmod(descriptor_, earlier.st_mode & (same_group ? 0777 : 0707));
  }
  // Some file systems report a full disk only on the sync.
  if (fsync(descriptor_) != 0) fail_with_errno();
  if (!replace_) {
    // Unlike a rename, a link loses to a file that another writer made first.
    if (link(temporary_.c_str(), target_.c_str()) == 0) return;
    // On a file system with no links, an empty file claims the name.
    const int claim = open(target_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (claim < 0 && errno == EEXIST) fail_as_existing(path_);
    if (claim < 0) fail_with_errno();
    close(claim);
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
}

void AtomicFile::fail_with_errno() const {
  const std::error_code cause = last_error();
  fail(path_.string(), "cannot write: ", cause.message());
}

void write_file(const Destination& destination, std::string_view bytes) {
  AtomicFile file(destination);
  file.write(bytes);
  file.commit();
}

void fail_to_read(const std::filesystem::path& path, std::error_code cause) {
  const std::string message = concat(path.string(), ": cannot read: ", cause.message());
  if (cause == std::errc::no_such_file_or_directory) throw MissingFileError(message);
  throw Error(message);
}

std::string read_file(const std::filesystem::path& path) {
  const auto closer = [](FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<FILE, decltype(closer)> file(std::fopen(path.c_str(), "rbe"), closer);
  if (!file) fail_to_read(path, last_error());
  std::error_code unknown_size;
  const auto size = std::filesystem::file_size(path, unknown_size);
  return read_all(file.get(), path, unknown_size ? 0 : size);
}

std::string read_all(FILE* stream, const std::string& place, size_t expected) {
  std::string bytes;
  reserve_large(bytes, expected);
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), stream))
    bytes.append(block.data(), count);
  if (std::ferror(stream) != 0) fail_to_read(place, last_error());
  return bytes;
}

void remove_stale_temporaries(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path target = follow_links(path.has_filename() ? path : path.parent_path());
  const std::string prefix = temporary_prefix(target);
  const auto folder = target.has_parent_path() ? target.parent_path() : ".";
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const auto writer = static_cast<pid_t>(std::strtol(name.c_str() + prefix.size(), nullptr, 10));
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) std::filesystem::remove_all(entry, ignored);
  }
}

}  // namespace napgnn
