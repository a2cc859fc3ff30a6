#pragma once

#include <filesystem>

#include "sweep/summary.hpp"

namespace napgnn {

/// The plan version of the sweep in that folder, if there is one, so that it carries on under its own rules.
Options sweep_data_options(const std::filesystem::path& folder);

/// The ranking and the comparisons, as one line of JSON.
std::string summary_json(const Grid& grid, const Summary& summary);

/// The folder of one sweep: sweep.json, and under runs/ a file for each run that has ended. Every file
/// appears whole, so processes on several machines can share it.
class SweepFolder {
 public:
  /// What makes two sweeps the same.
  struct Identity {
    Options lists;
    Options first_options;  ///< With the defaults that the data and this version gave.
    uint64_t data = 0;
  };

  /// Throws if the folder holds another sweep, or results that are not a sweep's.
  SweepFolder(std::filesystem::path path, const Identity& identity);

  const std::filesystem::path& path() const { return path_; }
  bool has(int64_t run) const;
  RunRecord read(int64_t run) const;
  void write(int64_t run, const RunRecord& record) const;
  /// Where the run keeps its checkpoint until it ends.
  std::filesystem::path checkpoint_path(int64_t run) const;

 private:
  std::filesystem::path record_path(int64_t run) const;

  std::filesystem::path path_;
};

}  // namespace napgnn
