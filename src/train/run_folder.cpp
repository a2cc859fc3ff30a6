#include "train/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/csv.hpp"
#include "core/names.hpp"
#include "model_file/weights.hpp"
#include "train/config_file.hpp"

namespace napgnn {
namespace {

constexpr FileFormat kCheckpointFormat = {"napgnn checkpoint", 1};
constexpr const char* kCheckpointName = "checkpoint.safetensors";
constexpr const char* kConfigName = "config.json";
constexpr const char* kMetricsName = "metrics.csv";
constexpr std::array<const char*, 4> kFileNames = {kModelFileName, kCheckpointName, kConfigName,
                                                   kMetricsName};

/// JSON writes NaN as null.
double number_or_nan(const nlohmann::json& json) { return json.is_null() ? NAN : json.get<double>(); }

std::string state_text(const RunState& state) {
  nlohmann::json epochs = nlohmann::json::array();
  for (const EpochRecord& epoch : state.epochs)
    epochs.push_back({epoch.step, epoch.rate, epoch.loss, epoch.val, epoch.train});
  return nlohmann::json{{"step", state.step},
                        {"first_loss", state.first_loss},
                        {"last_loss", state.last_loss},
                        {"epoch_loss_sum", state.epoch_loss_sum},
                        {"epoch_score_sum", state.epoch_score_sum},
                        {"best_epoch", state.best_epoch},
                        {"epochs", epochs}}
      .dump();
}

RunState parse_state(const TensorFile& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(file.text("state"));
    RunState state = {.step = json.at("step"),
                      .first_loss = number_or_nan(json.at("first_loss")),
                      .last_loss = number_or_nan(json.at("last_loss")),
                      .epoch_loss_sum = json.at("epoch_loss_sum"),
                      .best_epoch = json.at("best_epoch"),
                      .epoch_score_sum = number_or_nan(json.value("epoch_score_sum", nlohmann::json()))};
    for (const nlohmann::json& row : json.at("epochs"))
      state.epochs.push_back({row.at(0), row.at(1), row.at(2), number_or_nan(row.at(3)),
                              row.size() > 4 ? number_or_nan(row.at(4)) : NAN});
    if (state.step < 0 || state.best_epoch < 0 || state.best_epoch > std::ssize(state.epochs)) {
      fail(file.path, "the file is damaged: its step or best epoch is out of range");
    }
    return state;
  } catch (const nlohmann::json::exception& error) {
    fail(file.path, "the file is damaged: ", error.what());
  }
}

std::string metrics_text(const RunState& state) {
  const bool has_train = !state.epochs.empty() && !std::isnan(state.epochs[0].train);
  std::string text = concat("epoch,step,lr,loss,val", has_train ? ",train\n" : "\n");
  int64_t number = 0;
  for (const EpochRecord& epoch : state.epochs) {
    text += concat(++number, ",", epoch.step, ",", csv_number(static_cast<float>(epoch.rate)), ",",
                   csv_number(static_cast<float>(epoch.loss)), ",", csv_number(epoch.val),
                   has_train ? "," : "", csv_number(epoch.train), "\n");
  }
  return text;
}

std::vector<Parameter> checkpoint_tensors(const RunTensors& tensors) {
  std::vector<Parameter> all = tensors.best_weights;
  for (Parameter& best : all) best.name.insert(0, "best.");
  all.insert(all.end(), tensors.weights.begin(), tensors.weights.end());
  all.insert(all.end(), tensors.moments.begin(), tensors.moments.end());
  return all;
}

}  // namespace

Settings stored_settings(const TensorFile& file) {
  try {
    return parse_config(file.path, file.text("options"));
  } catch (const UsageError& error) {
    throw Error(error.what());  // The file is at fault, not the call.
  }
}

RunFolder::RunFolder(std::filesystem::path path, Mode mode, const Notify& notify) : path_(std::move(path)) {
  try {
    std::error_code unknown;
    if (mode != Mode::kFollow) {
      claim(mode, notify);
    } else if (std::filesystem::exists(path_ / kCheckpointName, unknown)) {
      checkpoint_ = read_tensor_file(path_ / kCheckpointName, kCheckpointFormat);
    }
    fine_tuned_ = checkpoint_ && checkpoint_->metadata.contains("kind");
  } catch (...) {
    release();
    throw;
  }
}

RunFolder::~RunFolder() { release(); }

void RunFolder::claim(Mode mode, const Notify& notify) {
  std::error_code error;
  created_ = std::filesystem::create_directories(path_, error);
  if (error) fail(path_.string(), "cannot make the folder: ", error.message());
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Any other failure means a file system with no locks, where the run goes on without one.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail(path_.string(), "another run is writing to it");

  const bool has_checkpoint = std::filesystem::exists(path_ / kCheckpointName, error);
  if (mode == Mode::kResume && has_checkpoint) {
    checkpoint_ = read_tensor_file(path_ / kCheckpointName, kCheckpointFormat);
  } else if (mode != Mode::kReplace) {
    for (const char* name : kFileNames) {
      if (!std::filesystem::exists(path_ / name, error)) continue;
      fail(path_.string(), "it already holds ", name, "; give ",
           has_checkpoint ? "--resume to carry on, or " : "", "--force to replace it");
    }
    if (mode == Mode::kResume)
      notify(path_.string() + " has no checkpoint, so the run starts from the beginning");
  }
  for (const char* name : kFileNames) remove_stale_temporaries(path_ / name);
  const AtomicFile probe(path_ / kModelFileName);  // Fails now rather than after the training.
}

void RunFolder::release() noexcept {
  if (created_) rmdir(path_.c_str());  // Only if it is empty.
  if (lock_ >= 0) close(lock_);
}

Settings RunFolder::settings_to_use(const Settings& given) const {
  if (!checkpoint_) return given;
  const Settings stored = stored_settings(*checkpoint_);
  const TrainOptions before = with_settings({.kind = kEveryTask}, stored);
  Settings old = to_settings(before);
  Settings wanted = to_settings(with_settings(before, given));
  for (const char* name : {"metric", "mode"}) {
    if (wanted.at(name) == "auto") wanted[name] = old.at(name);
  }
  // The rest belong to other kinds of task.
  std::erase_if(wanted,
                [&](const auto& one) { return !stored.contains(one.first) && !given.contains(one.first); });
  const bool rate_ignores_length = before.schedule == "constant" && before.warmup == 0;
  for (const auto& [name, value] : wanted) {
    const bool is_length = name == "epochs" || name == "steps";
    const bool keeps_course = name == "patience" || name == "test_samples" || name == "family";
    if (value == old[name] || keeps_course || (is_length && rate_ignores_length)) continue;
    fail_usage(checkpoint_->path, ": cannot resume with ", find_named(train_options(), "option", name).flag(),
               " ", value, ": the run ", old[name].empty() ? "was not given it" : "had " + old[name],
               is_length ? ", and its learning rate follows its length" : "");
  }
  return wanted;
}

void RunFolder::restore(const Task& task, RunState& state, const RunTensors& tensors) {
  if (!checkpoint_) return;
  if (checkpoint_->text("data") != std::to_string(task.fingerprint())) {
    fail(checkpoint_->path, "cannot resume: the run was trained on other data");
  }
  state = parse_state(*checkpoint_);
  restore_weights(*checkpoint_, checkpoint_tensors(tensors));
  checkpoint_.reset();
}

void RunFolder::save(const Task& task, const RunState& state, const RunTensors& tensors) const {
  const std::string options = config_text(task.options());
  // The checkpoint goes first: it is the largest, so a full disk most likely stops here, with nothing
  // changed; and after a kill the rest can be made again from it.
  TensorFile checkpoint = {.metadata = {{"options", options},
                                        {"data", std::to_string(task.fingerprint())},
                                        {"state", state_text(state)}}};
  if (fine_tuned_) checkpoint.metadata.merge(task.describe_model());
  store_weights(checkpoint_tensors(tensors), checkpoint);
  write_tensor_file(path_ / kCheckpointName, kCheckpointFormat, checkpoint);

  TensorFile model = {.metadata = task.describe_model()};
  model.metadata["options"] = options;
  store_weights(state.best_epoch > 0 ? tensors.best_weights : tensors.weights, model);
  write_tensor_file(path_ / kModelFileName, kModelFormat, model);
  write_file(path_ / kConfigName, options);
  write_file(path_ / kMetricsName, metrics_text(state));
}

}  // namespace napgnn
