#pragma once

#include <filesystem>
#include <optional>

#include "core/fail.hpp"
#include "model_file/weights.hpp"
#include "train/run_state.hpp"
#include "train/task.hpp"

namespace napgnn {

inline constexpr const char* kCheckpointName = "checkpoint.safetensors";
inline constexpr const char* kConfigName = "config.json";
inline constexpr const char* kMetricsName = "metrics.csv";
inline constexpr const char* kReportName = "report.html";
inline constexpr std::array<const char*, 5> kRunFileNames = {kModelFileName, kCheckpointName, kConfigName,
                                                             kReportName, kMetricsName};

/// The options that a model or a checkpoint was trained with.
Options stored_options(const TensorFile& file);

/// The folder of one run: model.safetensors, config.json, metrics.csv, checkpoint.safetensors and
/// report.html. It is locked against other runs while this lives, and removed again if this made it and
/// nothing was saved.
class RunFolder {
 public:
  enum class Mode {
    kNew,      ///< Refuses a folder that holds a run.
    kResume,   ///< Carries on from the checkpoint, if there is one.
    kReplace,  ///< The earlier run stays until the first save. Files that no run wrote are refused.
    kFollow,   ///< Only reads the checkpoint, if there is one, of a run that another rank writes.
  };

  RunFolder(std::filesystem::path path, Mode mode, const Notify& notify);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  bool has_checkpoint() const { return checkpoint_.has_value(); }

  /// The checkpoint's options under `given`. Throws a UsageError if they would change its course.
  Options resumed_options(const OptionTable& table, const Options& given) const;

  /// `reading` joins the options in the config and the checkpoint. A run that is `fine_tuned` may read its
  /// data as the first model did, so its checkpoints describe it. Throws if it would replace one of `inputs`.
  void prepare(Options reading, const std::vector<std::filesystem::path>& inputs, bool fine_tuned);

  /// The checkpoint, if it is of such a run.
  const TensorFile* fine_tuned_model() const { return fine_tuned_ && checkpoint_ ? &*checkpoint_ : nullptr; }

  /// Loads the checkpoint, if there is one. Throws if it was made from other data.
  void restore(const Task& task, RunState& state, const RunTensors& tensors);

  // Each file is replaced whole.
  void save_checkpoint(const Task& task, const RunState& state, const RunTensors& tensors) const;
  /// The task's current weights, with the config and the history.
  void save_model(const Task& task, const RunState& state) const;
  /// Returns false, and writes nothing, if a page that no run wrote has its name.
  bool save_report(const std::string& html) const;

 private:
  void claim(Mode mode, const Notify& notify);
  std::string config_with_reading(const Task& task) const;
  void release() noexcept;

  std::filesystem::path path_;
  Options reading_;
  bool created_ = false;
  bool fine_tuned_ = false;
  int lock_ = -1;
  std::optional<TensorFile> checkpoint_;
};

}  // namespace napgnn
