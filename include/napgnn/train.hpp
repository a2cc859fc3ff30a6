#pragma once

// The target napgnn::train: what the commands do. Each flag of a command is one of its Options.

#include <optional>

#include "napgnn/device.hpp"
#include "napgnn/files.hpp"
#include "napgnn/plan.hpp"

namespace napgnn {

/// A finished epoch.
struct Epoch {
  int64_t number = 0;                ///< From 1.
  int64_t step = 0;                  ///< Updates so far.
  double loss = 0;                   ///< The mean over its updates.
  std::optional<double> train, val;  ///< Only sequence tasks have a training score in each epoch.
};

struct TrainSetup {
  std::filesystem::path out;  ///< The folder of the run, for Model::load(). Without one nothing is saved.
  Options options;            ///< Any flags of the command.
  std::filesystem::path init;
  bool resume = false;
  bool force = false;
  Device device;
  Notify notify;
  /// Hears the share of the work that is done, often. If it returns false, the run saves a checkpoint and
  /// stops.
  std::function<bool(double done)> progress;
  /// For train(): hears of each epoch, and can stop the run likewise.
  std::function<bool(const Epoch&)> on_epoch;
  /// Gets the table with which the run opens. Without it, `notify` hears the rows.
  std::function<void(const PlanTable&)> on_plan;
};

struct TrainResult {
  bool stopped = false;  ///< By `progress` or `on_epoch`. The rest is then empty.
  std::string metric;
  std::optional<double> train, val, test;
  std::string json;  ///< What the command prints with --json.
};

/// `dataset` is as on the command line, generators included.
TrainResult train(const std::string& dataset, const TrainSetup& setup);
TrainResult train(Dataset data, const TrainSetup& setup);
/// Trains a reasoner. The last fifth of the samples validate and test it.
TrainResult train(Samples data, const TrainSetup& setup);

/// Scores a model file, or the folder that training wrote.
TrainResult evaluate(const std::filesystem::path& model, const std::string& dataset,
                     const Options& options = {}, const Notify& notify = {});
TrainResult evaluate(const std::filesystem::path& model, Dataset data, const Options& options = {},
                     const Notify& notify = {});
TrainResult evaluate(const std::filesystem::path& model, Samples data, const Options& options = {},
                     const Notify& notify = {});

struct CompareResult {
  struct Entry {
    std::string name;
    double score = 0;
    double margin = 0;  ///< Of its 95% interval.
  };

  bool stopped = false;        ///< Runs are left, because of `progress` or for other shards.
  std::vector<Entry> ranking;  ///< The best first.
  std::string json;
};

/// An option may list values, with commas between. `out` is required; the same call again carries on, so
/// `init`, `resume` and `force` do not apply. `progress` is called from several threads, one at a time.
CompareResult compare(const std::string& dataset, const TrainSetup& setup);
CompareResult compare(Dataset data, const TrainSetup& setup);

/// Runs any command but `bench`, and returns what it prints with --json. For example:
/// run_command("predict", {"run", "accounts"}, {{"out", "scores.csv"}, {"attention", "weights.csv"}}).
std::string run_command(const std::string& name, const std::vector<std::string>& arguments,
                        const Options& options = {}, const Notify& notify = {});

}  // namespace napgnn
