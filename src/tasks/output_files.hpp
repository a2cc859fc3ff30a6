#pragma once

#include <list>

#include "core/atomic_file.hpp"
#include "core/options.hpp"

namespace napgnn {

/// The files that options name for a command to write. None appears until all are written.
class OutputFiles {
 public:
  /// `inputs` must outlive it, and may still grow. Throws a UsageError if two of `paths` name one file.
  OutputFiles(Options paths, bool replace, const std::vector<std::filesystem::path>& inputs);

  /// Null if the option was not given. Throws if the file is an input, or exists and may not be replaced.
  AtomicFile* open(const std::string& option);

  void commit();

 private:
  Options paths_;
  bool replace_;
  const std::vector<std::filesystem::path>& inputs_;
  std::list<AtomicFile> files_;
};

}  // namespace napgnn
