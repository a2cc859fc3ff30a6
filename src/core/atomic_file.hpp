#pragma once

#include <concepts>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace napgnn {

/// In place of a path: standard input, or standard output.
inline constexpr const char* kStandardStream = "-";

/// Where to write, and what must survive the writing.
struct Destination {
  template <std::convertible_to<std::filesystem::path> Path>
  Destination(Path where, bool may_replace = true, std::vector<std::filesystem::path> files_read = {})
      : path(std::move(where)), replace(may_replace), inputs(std::move(files_read)) {}

  std::filesystem::path path;
  bool replace = true;
  std::vector<std::filesystem::path> inputs;  ///< Never replaced, whatever `replace` says.
};

/// Throws Error if the destination is one of its inputs under any name, and ExistingFileError if it exists
/// and may not be replaced. An empty folder does not count as existing.
void check_destination(const Destination& destination);

/// A file that appears whole or not at all: it is written under a temporary name beside its own, and renamed
/// by commit(). Without a commit the temporary is removed, and an earlier file of that name stays as it was.
/// A replaced file keeps its mode, and a symbolic link is written through. For kStandardStream, commit()
/// prints it.
class AtomicFile {
 public:
  /// Calls check_destination().
  explicit AtomicFile(const Destination& destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Unbuffered, so give it large pieces.
  void write(std::string_view bytes);

  /// For a library that opens the file itself. It must have closed it before commit().
  const std::filesystem::path& temporary_path() const { return temporary_; }

  /// Without `replace`, throws ExistingFileError if another writer got there first.
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_, target_, temporary_;  ///< The target is the path with its links followed.
  bool replace_;
  int descriptor_ = -1;
};

/// Writes `bytes` through an AtomicFile.
void write_file(const Destination& destination, std::string_view bytes);

/// Throws "PATH: cannot read: CAUSE", as a MissingFileError if that is the cause.
[[noreturn]] void fail_to_read(const std::filesystem::path& path, std::error_code cause);

std::string read_file(const std::filesystem::path& path);

/// To the end of the stream. `expected` bytes are reserved.
std::string read_all(FILE* stream, const std::string& place, size_t expected = 0);

/// Removes the temporaries that a killed writer of `path` left. Those of a running process stay.
void remove_stale_temporaries(const std::filesystem::path& path);

}  // namespace napgnn
