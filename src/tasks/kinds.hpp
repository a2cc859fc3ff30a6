#pragma once

// The table of kinds of task. Nothing outside a kind's own folder tells them apart.

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "model_file/tensor_file.hpp"
#include "napgnn/dataset.hpp"
#include "napgnn/samples.hpp"
#include "report/page.hpp"
#include "tasks/output_files.hpp"
#include "train/task.hpp"

namespace napgnn {

/// What a command works on.
struct DataSource {
  std::string name;  ///< A DATASET, unless it is in memory.
  std::optional<Dataset> loaded;
  Options options;                                           ///< From take_data_options().
  std::vector<std::filesystem::path>* files_read = nullptr;  ///< As in ReadOptions.
  std::shared_ptr<const Samples> samples;                    ///< In place of `loaded`, for a reasoner.

  bool in_memory() const { return loaded || samples; }
};

/// The options are checked, and of the task's kind. Several threads may call it at once.
using MakeTask = std::function<std::unique_ptr<Task>(Backend&, const Options&)>;

/// Data that has been read for training.
struct TaskSource {
  MakeTask make;
  int64_t own_splits = 0;
};

struct TaskRequest {
  DataSource data;
  const TensorFile* init = nullptr;  ///< The tasks take their shape from this model, but not yet its weights.
  bool many = false;                 ///< If not, `make` is called once.
  Notify notify;
};

/// Hears of the work so far, with a function that puts it in words. If it returns false, the work stops.
using Progress = std::function<bool(int64_t done, int64_t total, const std::function<std::string()>& status)>;

/// A trained model and what to do with it.
struct ModelRequest {
  Backend& backend;
  const TensorFile& model;
  DataSource data;
  Options options;  ///< As they were given, checked against the kind's table.
  Notify notify;
  Progress progress;  ///< It may be empty.
};

/// What `explain` found, in each of its forms.
struct Explanation {
  Json results;
  std::string headline;
  std::vector<Table> tables;
  std::string page;
};

struct Kind {
  std::string tasks;  ///< For messages: "graph tasks".
  std::string model;  ///< The `kind` in its model files.
  bool (*recognises)(const DataSource& data);
  OptionTable train_options, eval_options, predict_options, explain_options;

  TaskSource (*open)(TaskRequest request);
  /// Throws if no model could have this whole set of options. Null if only a task can tell.
  void (*check)(const Options& options);
  /// What a model reads and predicts, for `info`.
  Json (*describe)(const TensorFile& model);
  Json (*evaluate)(ModelRequest request);
  /// Null if its models do not predict. It opens its files only after it has read its data, and gives
  /// null if `progress` stopped it.
  Json (*predict)(ModelRequest request, OutputFiles& files);
  /// Null if its models are not explained. It gives nothing if `progress` stopped it.
  std::optional<Explanation> (*explain)(ModelRequest request);
  /// For --tune: some options, drawn around those that are in force. Null if it has no such search.
  Options (*vary)(const Options& in_force, Random& random);
};

/// In the order in which they are asked to recognise a DATASET.
const std::vector<Kind>& kinds();

const Kind& kind_of(const DataSource& data);
const Kind& kind_of(const TensorFile& model);

/// One of the tables, over all kinds.
OptionTable all_options(OptionTable Kind::*table);

/// The options, checked. Throws a UsageError for one that is unknown, or that only other kinds have.
Options options_for(const Kind& kind, OptionTable Kind::*table, const Options& options);

/// Reads the data, and gives a `make` that checks its options first.
TaskSource open_tasks(const Kind& kind, TaskRequest request);

}  // namespace napgnn
