#pragma once

#include <filesystem>
#include <optional>

#include "core/fail.hpp"
#include "model_file/tensor_file.hpp"
#include "train/run_state.hpp"
#include "train/task.hpp"

namespace napgnn {

/// The options that a model or a checkpoint was trained with.
Settings stored_settings(const TensorFile& file);

/// The folder of one run: model.safetensors, config.json, metrics.csv and checkpoint.safetensors. It is
/// locked against other runs while this lives, and removed again if this made it and nothing was saved.
class RunFolder {
 public:
  enum class Mode {
    kNew,      ///< Refuses a folder that holds a run.
    kResume,   ///< Carries on from the checkpoint, if there is one.
    kReplace,  ///< The earlier run stays until the first save.
    kFollow,   ///< Only reads the checkpoint, if there is one, of a run that another rank writes.
  };

  RunFolder(std::filesystem::path path, Mode mode, const Notify& notify);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// The checkpoint's options under `given`. Throws a UsageError if they would change its course.
  Settings settings_to_use(const Settings& given) const;

  bool has_checkpoint() const { return checkpoint_.has_value(); }

  /// A run that started from another model may read its data as that one did, so its checkpoints describe it.
  void mark_fine_tuned() { fine_tuned_ = true; }
  /// The checkpoint, if it is of such a run.
  const TensorFile* fine_tuned_model() const { return fine_tuned_ && checkpoint_ ? &*checkpoint_ : nullptr; }

  /// Loads the checkpoint, if there is one. Throws if it was made from other data.
  void restore(const Task& task, RunState& state, const RunTensors& tensors);

  /// Each file is replaced whole. The model is that of the best epoch so far.
  void save(const Task& task, const RunState& state, const RunTensors& tensors) const;

 private:
  void claim(Mode mode, const Notify& notify);
  void release() noexcept;

  std::filesystem::path path_;
  bool created_ = false;
  bool fine_tuned_ = false;
  int lock_ = -1;
  std::optional<TensorFile> checkpoint_;
};

}  // namespace napgnn
