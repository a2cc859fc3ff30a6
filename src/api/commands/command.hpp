#pragma once

// The one front door. The command line, Python and the public C++ functions each fill in a Call and show the
// Outcome; every rule is behind this table.

#include "core/options.hpp"
#include "core/ranks.hpp"
#include "napgnn/train.hpp"

namespace napgnn {

struct Call {
  std::vector<std::string> arguments;
  std::optional<Dataset> loaded;  ///< Stands in for the argument DATASET, which is then only a name.
  Options options;

  // Each of these may be empty.
  Notify notify;  ///< Hears of whatever may change a result.
  Notify inform;  ///< Hears of the rest.
  std::function<void(const PlanTable&)> on_plan;
  std::function<bool(const Epoch&)> on_epoch;
  /// Hears of the work so far, with a function that puts it in words. If it returns false, the work stops.
  std::function<bool(int64_t done, int64_t total, const std::function<std::string()>& status)> progress;

  // For a process that a launcher such as mpirun started.
  Shard rank, rank_on_machine;
  std::function<std::unique_ptr<Ranks>()> join_ranks;

  std::shared_ptr<const Samples> samples;  ///< Like `loaded`, for a reasoner.
};

struct Outcome {
  std::string json;  ///< One object on one line. Empty on a rank that leaves the talking to another.
  /// For people, where listing the keys of `json` would not do.
  std::optional<std::vector<std::string>> lines;
  bool stopped = false;               ///< By a callback.
  bool took_standard_output = false;  ///< For a file that it wrote.
};

struct Command {
  struct Argument {
    std::string name;  ///< In brackets if it may be left out.
    std::string help;
  };

  std::string name;
  std::string summary;
  std::string example;
  std::vector<Argument> arguments;
  OptionTable options;
  std::function<Outcome(Call)> work;

  /// Checks the number of arguments and the names of the options, and does the work.
  Outcome run(Call call) const;
};

/// In the order of the help.
const std::vector<Command>& commands();

}  // namespace napgnn
