#pragma once

// The target napgnn::train: what the commands `train` and `compare` do.

#include <optional>

#include "napgnn/device.hpp"
#include "napgnn/files.hpp"

namespace napgnn {

struct TrainSetup {
  std::filesystem::path out;  ///< The folder of the run, for Model::load(). Without one nothing is saved.
  Options options;            ///< Those of training, and those of reading data.
  std::filesystem::path init;
  bool resume = false;
  bool force = false;
  Device device;
  Notify notify;
  /// Hears the share of the work that is done, often. If it returns false, the run saves a checkpoint and
  /// stops.
  std::function<bool(double done)> progress;
};

struct TrainResult {
  bool stopped = false;  ///< By `progress`. The rest is then empty.
  std::string metric;
  std::optional<double> train, val, test;
  std::string json;  ///< What the command prints with --json.
};

/// `dataset` is as on the command line, generators included.
TrainResult train(const std::string& dataset, const TrainSetup& setup);
TrainResult train(Dataset data, const TrainSetup& setup);

struct CompareResult {
  struct Entry {
    std::string name;
    double score = 0;
    double margin = 0;  ///< Of its 95% interval.
  };

  bool stopped = false;
  std::vector<Entry> ranking;  ///< The best first.
  std::string json;
};

/// An option may list values, with commas between. `out` is required; the same call again carries on, so
/// `init`, `resume` and `force` do not apply. `progress` is called from several threads, one at a time.
CompareResult compare(const std::string& dataset, const TrainSetup& setup);
CompareResult compare(Dataset data, const TrainSetup& setup);

}  // namespace napgnn
