#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/atomic_file.hpp"

namespace napgnn {

/// A buffered text file that appears at commit(), whole, or not at all. A name ending in .gz is gzipped.
class TextOutput {
 public:
  explicit TextOutput(const Destination& destination);

  TextOutput& operator<<(std::string_view text);
  TextOutput& operator<<(int64_t number);
  void commit();

 private:
  void flush();

  AtomicFile file_;
  bool gzipped_;
  std::string buffer_;
};

/// A folder that is filled under a temporary name, and removed unless committed.
class FolderOutput {
 public:
  explicit FolderOutput(const Destination& destination);
  FolderOutput(const FolderOutput&) = delete;
  FolderOutput& operator=(const FolderOutput&) = delete;
  ~FolderOutput();

  /// The folder's own last name.
  std::string name() const { return path_.filename(); }
  const std::filesystem::path& temporary_path() const { return temporary_; }
  std::filesystem::path operator/(const std::string& file) const { return temporary_ / file; }

  /// If the folder exists, the files that were written replace their namesakes, after all have been checked,
  /// and nothing is deleted. Throws if it holds another file that a reader would take for part of the data:
  /// one whose name, in any letter case and with or without .gz, is among `read_together`.
  void commit(const std::vector<std::string>& read_together = {});

 private:
  Destination destination_;
  std::filesystem::path path_, temporary_;
};

}  // namespace napgnn
