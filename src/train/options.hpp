#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace napgnn {

/// Bits, since an option may apply to several.
enum TaskKind : unsigned { kGraphTask = 1, kReasoningTask = 2, kSequenceTask = 4, kEveryTask = ~0U };

/// Everything that decides a run's result. A kind of task replaces these defaults with its own.
struct TrainOptions {
  TaskKind kind = kGraphTask;  ///< Not an option itself: it says which of the rest apply.

  std::string aggregator = "nap";
  int64_t dim = 64;
  int64_t layers = 3;
  int64_t heads = 4;
  double bias_init = 1;
  double epsilon = 1e-6;
  std::string readout = "mean+sum";
  double dropout = 0;
  bool global = false;
  double init_scale = 0;

  std::string optimizer = "adamw";
  double lr = 1e-3;
  double weight_decay = 0;
  std::string schedule = "constant";
  double warmup = 0;
  double clip = 0;
  bool clip_each = false;
  double adam_epsilon = 1e-8;
  int64_t epochs = 100;
  int64_t steps = 0;  ///< If not 0, it stands in for `epochs`.
  int64_t patience = 0;
  int64_t batch_size = 32;
  int64_t fanout = 0;
  bool bfloat16 = false;

  std::string metric = "auto";
  int64_t split = 0;
  int64_t folds = 0;
  bool directed = false;
  bool no_self_loops = false;
  int64_t seed = 0;

  std::string protocol = "generalist";
  std::string processor = "triplet_gmpnn";
  std::string mode = "auto";
  std::string hints = "encoded_decoded";
  std::string hint_feedback = "soft";
  double teacher_forcing = 0;
  int64_t triplet_features = 8;
  int64_t nodes = 0;
  int64_t val_every = 50;
  int64_t val_samples = -1;
  int64_t test_samples = -1;
  std::string family = "er";

  int64_t length = 128;
  int64_t vocabulary = 0;
  int64_t data_bias = 0;
};

/// Options that someone chose, as text, under the names of TrainOptions' members.
using Settings = std::map<std::string, std::string>;

/// One row of the table from which the flags, their help, and the config file's keys all come.
struct Option {
  struct Range {
    double least = 0;
    double most = 1e9;
    bool open_below = false;
    bool open_above = false;
  };

  std::string name;
  std::variant<int64_t TrainOptions::*, double TrainOptions::*, std::string TrainOptions::*,
               bool TrainOptions::*>
      member;
  std::string help;
  Range range;                       ///< For numbers.
  std::vector<std::string> choices;  ///< For text.
  unsigned kinds = kEveryTask;       ///< Of the tasks that it applies to.

  /// "--batch-size"
  std::string flag() const;
};

const std::vector<Option>& train_options();

/// Throws a UsageError for an unknown name, or a value that is not of the option's type and range.
TrainOptions with_settings(TrainOptions options, const Settings& settings);

/// Throws a UsageError for a setting that tasks of this kind do not have.
void check_applicable(TaskKind kind, const Settings& settings);

/// Every option that applies, such that with_settings() gives them back exactly.
Settings to_settings(const TrainOptions& options);

/// `base` with `newer` laid over it. A newer `epochs` or `steps` replaces both.
Settings overlay(Settings base, const Settings& newer);

}  // namespace napgnn
