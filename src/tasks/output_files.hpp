#pragma once

#include <list>

#include "core/options.hpp"
#include "datasets/io/table_output.hpp"

namespace napgnn {

/// The files that options name for a command to write. None appears until all are written.
class OutputFiles {
 public:
  /// `exact` is as for TableOutput. `inputs` must outlive it, and may still grow. Throws a UsageError if two
  /// of `paths` name one file.
  OutputFiles(Options paths, bool replace, bool exact, const std::vector<std::filesystem::path>& inputs);

  /// Null if the option was not given. Throws if the file is an input, or exists and may not be replaced.
  TableOutput* open(const std::string& option);

  void commit();

 private:
  Options paths_;
  bool replace_, exact_;
  const std::vector<std::filesystem::path>& inputs_;
  std::list<TableOutput> files_;
};

}  // namespace napgnn
