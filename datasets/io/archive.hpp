#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/atomic_file.hpp"

namespace napgnn {

/// A zip, tar or gzipped tar file, read in place. Nothing is unpacked to disk.
class Archive {
 public:
  /// Whether a file that starts with `head` is meant as one. Give it 512 bytes, where the file has them.
  static bool recognises(std::string_view head);

  explicit Archive(std::filesystem::path path);

  /// The files, in the archive's order.
  const std::vector<std::string>& names() const { return names_; }

  /// One of names(). The checksums of zip and gzip are verified.
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::vector<std::string> names_;
};

/// Writes a deflated zip file that appears at commit(), whole, or not at all. No time is recorded.
class ZipWriter {
 public:
  explicit ZipWriter(const Destination& destination);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter();

  /// Starts a member, whose `size` bytes append() must supply before the next one.
  void begin(const std::string& name, int64_t size);
  void append(std::string_view bytes);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace napgnn
