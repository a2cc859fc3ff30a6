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
  /// What shows that a run is the same as before.
  struct Identity {
    Options options;  ///< With the defaults that the data and this version gave.
    uint64_t data = 0;
  };

  /// identify(a run's options) is asked about the first run that the folder has had. Throws if it holds a
  /// sweep that `grid` does not extend, or results that are not a sweep's.
  SweepFolder(std::filesystem::path path, Grid grid, const std::function<Identity(const Options&)>& identify);

  const std::filesystem::path& path() const { return path_; }
  bool has(int64_t run) const;
  RunRecord read(int64_t run) const;
  void write(int64_t run, const RunRecord& record) const;
  /// Where the run keeps its checkpoint until it ends.
  std::filesystem::path checkpoint_path(int64_t run) const;

 private:
  /// A run keeps the name that it had in the first grid that held it.
  std::string name_of(int64_t run) const;
  std::filesystem::path record_path(int64_t run) const;

  std::filesystem::path path_;
  std::vector<Grid> grids_;  ///< Each extends the one before, and the last is the present one.
};

}  // namespace napgnn
