#pragma once

#include <filesystem>
#include <string>

#include "core/fail.hpp"

namespace napgnn {

/// A file for bytes that lie in a pipe or an archive, since HDF5 and zip need one to seek in.
class TemporaryCopy {
 public:
  /// `place` is where the bytes came from, and `name` the copy's own.
  TemporaryCopy(std::string_view bytes, std::string place, const std::string& name = "copy");

  /// Returns read(the copy's path, a Notify). Its notes and its errors name `place` in place of the copy.
  template <class Read>
  auto read(const Notify& notify, const Read& read) const {
    try {
      return read(path_, Notify([&](const std::string& note) { notify(renamed(note)); }));
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      throw Error(renamed(error.what()));
    }
  }

  std::string renamed(std::string text) const;

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string path;
  };

  Folder folder_;
  std::string path_, place_;
};

}  // namespace napgnn
