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

constexpr FileFormat kCheckpointFormat = {"napgnn checkpoint", 2};

constexpr const char* kReportMark = "<!-- The report of a run of napgnn. -->\n";

/// Whether a run wrote the file, even if it has been damaged since.
bool is_of_a_run(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  if (path.filename() == kMetricsName) return bytes.starts_with("epoch,step,lr,loss,val");
  const auto holds = [&](const char* text) { return bytes.find(text) != std::string::npos; };
  if (path.filename() == kReportName) return bytes.ends_with(kReportMark);
  if (path.filename() == kConfigName) return holds("\"format_version\"") && holds("\"warmup\"");
  return bytes.empty() || holds("\"__metadata__\":{\"checksum\"") || holds("napgnn ");
}

/// JSON writes NaN as null.
double number_or_nan(const nlohmann::json& json) { return json.is_null() ? NAN : json.get<double>(); }

std::string state_text(const RunState& state) {
  nlohmann::json epochs = nlohmann::json::array();
  for (const EpochRecord& epoch : state.epochs)
    epochs.push_back({epoch.step, epoch.rate, epoch.loss, epoch.val, epoch.train});
  nlohmann::json json = {{"step", state.step},
                         {"first_loss", state.first_loss},
                         {"last_loss", state.last_loss},
                         {"epoch_loss_sum", state.epoch_loss_sum},
                         {"epoch_score_sum", state.epoch_score_sum},
                         {"best_epoch", state.best_epoch},
                         {"epochs", epochs}};
  if (!std::isnan(state.best_val_loss)) json["best_val_loss"] = state.best_val_loss;
  return json.dump();
}

RunState parse_state(const TensorFile& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(file.text("state"));
    RunState state = {.step = json.at("step"),
                      .first_loss = number_or_nan(json.at("first_loss")),
                      .last_loss = number_or_nan(json.at("last_loss")),
                      .epoch_loss_sum = json.at("epoch_loss_sum"),
                      .best_epoch = json.at("best_epoch"),
                      .epoch_score_sum = number_or_nan(json.value("epoch_score_sum", nlohmann::json())),
                      .best_val_loss = json.value("best_val_loss", double{NAN})};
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

Options stored_options(const TensorFile& file) { return parse_config(file.path, file.text("options")); }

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
  } else {
    for (const char* name : kRunFileNames) {
      if (std::filesystem::exists(path_ / name, error) && !is_of_a_run(path_ / name))
        fail(path_.string(), "it holds a ", name,
             " that napgnn did not write; move it, or give another --out");
    }
    for (const char* name : kRunFileNames) {
      if (mode == Mode::kReplace || !std::filesystem::exists(path_ / name, error)) continue;
      fail(path_.string(), "it already holds ", name, "; give ",
           has_checkpoint ? "--resume to carry on, or " : "", "--force to replace it");
    }
    if (mode == Mode::kResume)
      notify(path_.string() + " has no checkpoint, so the run starts from the beginning");
  }
  for (const char* name : kRunFileNames) remove_stale_temporaries(path_ / name);
  const AtomicFile probe(path_ / kModelFileName);  // Fails now rather than after the training.
}

void RunFolder::release() noexcept {
  if (created_) rmdir(path_.c_str());  // Only if it is empty.
  if (lock_ >= 0) close(lock_);
}

Options RunFolder::resumed_options(const OptionTable& table, const Options& given) const {
  const TensorFile& checkpoint = checkpoint_.value();
  Options stored = stored_options(checkpoint);
  std::error_code unknown;
  if (checkpoint.text("format_version") == "1" && std::filesystem::exists(path_ / kModelFileName, unknown)) {
    // In version 1 only the model keeps the options of the data.
    const TensorFile model = read_model_file(path_);
    if (model.metadata.contains("encoding"))
      stored.merge(Json::parse(model.text("encoding")).value("data_settings", Options()));
  }
  const bool rate_ignores_length = stored["schedule"] == "constant" && stored["warmup"] == "0";
  const bool averages = value_of(stored, "average", "0") != "0";
  Options wanted = given;
  for (const auto& [name, value] : given) {
    const Option& option = find_named(table, "option", name);
    const std::string old = stored.contains(name) ? option.checked(stored.at(name)) : "";
    const bool is_length = name == "epochs" || name == "steps";
    if (value == "auto" && !old.empty()) wanted.erase(name);
    // The digest of the data will show whether an option of the data changed anything.
    if (value == old || value == "auto" || (value == "false" && old.empty()) ||
        option.has(Option::kFreeOnResume | Option::kOfData) ||
        (is_length && rate_ignores_length && !averages)) {
      continue;
    }
    fail_usage(checkpoint.path, ": cannot resume with ", flag_of(name), " ", value, ": the run ",
               old.empty() ? "was not given it" : "had " + old,
               !is_length            ? ""
               : rate_ignores_length ? ", and the steps that it averages follow its length"
                                     : ", and its learning rate follows its length");
  }
  return overlay(std::move(stored), wanted);
}

void RunFolder::prepare(Options reading, const std::vector<std::filesystem::path>& inputs, bool fine_tuned) {
  for (const char* name : kRunFileNames) check_destination({path_ / name, true, inputs});
  reading_ = std::move(reading);
  fine_tuned_ = fine_tuned_ || fine_tuned;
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

std::string RunFolder::config_with_reading(const Task& task) const {
  Config config = task.config();
  config.values.insert(reading_.begin(), reading_.end());
  return config_text(config);
}

void RunFolder::save_checkpoint(const Task& task, const RunState& state, const RunTensors& tensors) const {
  TensorFile checkpoint = {.metadata = {{"options", config_with_reading(task)},
                                        {"data", std::to_string(task.fingerprint())},
                                        {"state", state_text(state)}}};
  if (fine_tuned_) checkpoint.metadata.merge(task.describe_model());
  store_weights(checkpoint_tensors(tensors), checkpoint);
  write_tensor_file(path_ / kCheckpointName, {kCheckpointFormat.name, task.config().format_version},
                    checkpoint);
}

void RunFolder::save_model(const Task& task, const RunState& state) const {
  TensorFile model = {.metadata = task.describe_model()};
  model.metadata["options"] = config_text(task.config());
  store_weights(task.parameters().list(), model);
  write_tensor_file(path_ / kModelFileName, {kModelFormat.name, task.config().format_version}, model);
  write_file(path_ / kConfigName, config_with_reading(task));
  write_file(path_ / kMetricsName, metrics_text(state));
  // It would describe the model before.
  if (std::filesystem::exists(path_ / kReportName) && is_of_a_run(path_ / kReportName))
    std::filesystem::remove(path_ / kReportName);
}

bool RunFolder::save_report(const std::string& html) const {
  if (std::filesystem::exists(path_ / kReportName) && !is_of_a_run(path_ / kReportName)) return false;
  write_file(path_ / kReportName, html + kReportMark);
  return true;
}

}  // namespace napgnn
