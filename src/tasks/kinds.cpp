#include "tasks/kinds.hpp"

#include <atomic>
#include <mutex>

#include "datasets/graph/validate.hpp"
#include "tasks/fine_tuning.hpp"
#include "tasks/graph/task.hpp"
#include "tasks/reasoner/data.hpp"
#include "tasks/reasoner/task.hpp"
#include "tasks/sequence/task.hpp"

namespace napgnn {
namespace {

TaskKind kind_of(const TrainingData& data) {
  if (data.loaded) return kGraphTask;
  if (sequence_task_name(data.name)) return kSequenceTask;
  return is_reasoning_data(data.name) ? kReasoningTask : kGraphTask;
}

Dataset graphs_of(TrainingData data, const Notify& notify) {
  if (!data.loaded) return load_with_settings(data.name, data.reading, Purpose::kTrain, notify);
  read_options(data.reading);
  for (const DataOption& option : data_options()) {
    const bool reads =
        option.kept == DataOption::Kept::kNever || option.name == "endpoints" || option.name == "id_column";
    if (reads && data.reading.contains(option.name))
      fail_usage(option.flag(), " applies only to reading a file");
  }
  validate(*data.loaded);
  apply_settings(*data.loaded, data.reading, Purpose::kTrain, notify);
  return std::move(*data.loaded);
}

void check_settings(Backend& backend, TaskKind kind, const Settings& settings) {
  check_applicable(kind, settings);
  if (with_settings({}, settings).bfloat16 && !backend.has_bfloat16())
    fail_usage("--bfloat16 needs a CPU with AVX-512 BF16, and this is: ", backend.description());
}

}  // namespace

TaskSource open_task_source(TrainingData data, const Notify& notify) {
  const auto once = [notify, noted = std::make_shared<std::atomic<bool>>()] {
    return noted->exchange(true) ? Notify([](const std::string& /*note*/) {}) : notify;
  };
  if (kind_of(data) != kGraphTask) {
    // They may read an HDF5 file, and that library need not be thread-safe.
    return {[=, mutex = std::make_shared<std::mutex>()](Backend& backend, const Settings& settings) {
      const std::lock_guard lock(*mutex);
      return make_task(backend, data, settings, once());
    }};
  }
  const auto graphs = std::make_shared<const Dataset>(graphs_of(std::move(data), notify));
  const auto make = [graphs, once](Backend& backend, const Settings& settings) {
    check_settings(backend, kGraphTask, settings);
    return make_graph_task(backend, *graphs, settings, once());
  };
  return {make, std::ssize(graphs->splits)};
}

std::unique_ptr<Task> make_task(Backend& backend, TrainingData data, const Settings& settings,
                                const Notify& notify, const TensorFile* init) {
  const TaskKind kind = kind_of(data);
  check_settings(backend, kind, settings);
  const Settings all = init != nullptr ? settings_for_init(*init, kind, settings) : settings;
  if (kind == kGraphTask)
    return make_graph_task(backend, graphs_of(std::move(data), notify), all, notify, init);
  require_no_settings(data.reading, data.name);
  if (kind == kSequenceTask) return make_sequence_task(backend, *sequence_task_name(data.name), all);
  return make_reasoning_task(backend, data.name, all);
}

}  // namespace napgnn
