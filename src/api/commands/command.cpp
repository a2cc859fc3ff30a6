#include <fmt/core.h>
#include <unistd.h>

#include "api/commands/shared.hpp"
#include "core/names.hpp"
#include "core/notes.hpp"
#include "core/system_limits.hpp"
#include "core/text.hpp"
#include "cpu/cpu.hpp"
#include "devices/devices.hpp"

namespace napgnn {

const std::vector<Command>& commands() {
  static const std::vector<Command> table = {train_command(),   eval_command(),    predict_command(),
                                             explain_command(), compare_command(), info_command(),
                                             convert_command(), fetch_command(),   generate_command()};
  return table;
}

Outcome Command::run(Call call) const {
  const auto required = std::count_if(arguments.begin(), arguments.end(),
                                      [](const Argument& one) { return one.name[0] != '['; });
  if (std::ssize(call.arguments) < required || call.arguments.size() > arguments.size())
    fail_usage(name, " takes ", join(names_of(arguments), " "), ", and was given ",
               counted(std::ssize(call.arguments), "argument"));
  Options named;
  for (const auto& [given, value] : call.options) {
    std::string option = given;
    std::replace(option.begin(), option.end(), '-', '_');
    named[find_named(options, "option", option).name] = value;
  }
  call.options = std::move(named);
  call.notify = or_silence(call.notify);
  call.inform = or_silence(call.inform);
  if (!call.progress) call.progress = [](auto&&... /*work*/) { return true; };
  const auto names_stream = [&](const auto& entry) {
    return entry.second == kStandardStream &&
           (entry.first == "out" || find_option(options, entry.first)->has(Option::kNamesOutput));
  };
  const bool prints = std::any_of(call.options.begin(), call.options.end(), names_stream) ||
                      (arguments.back().name == "OUTPUT" && call.arguments.back() == kStandardStream);
  if (const Option* out = find_option(options, "out"); prints && out != nullptr && out->value_name == "DIR")
    fail_usage("--out names a folder here, which cannot be written to standard output");
  Outcome outcome = work(std::move(call));
  outcome.took_standard_output = prints;
  return outcome;
}

const OptionTable& device_options() {
  static const OptionTable table = grouped(
      "Device", {text_option("device", "NAME", "auto, cpu, cuda or cuda:N (default: auto)"),
                 integer_option("threads", "CPU threads (default: all cores)", {-1e9}),
                 switch_option("cuda_graphs", "On a GPU, launch each training step as one CUDA graph")});
  return table;
}

int threads_for(const Options& device, const Call& call) {
  if (const int asked = std::stoi(value_of(device, "threads", "0"))) return asked;
  if (call.rank_on_machine.count == 1) return default_threads();
  // The launcher may have bound this rank to fewer processors than the job has.
  return static_cast<int>(std::clamp<int64_t>(
      std::max(usable_cpus(), usable_cpus(getppid())) / call.rank_on_machine.count, 1, default_threads()));
}

std::shared_ptr<Backend> open_call_device(const Options& device, const Call& call) {
  return open_device(value_of(device, "device", "auto"), threads_for(device, call), call.inform,
                     call.rank_on_machine.index, is_on(device, "cuda_graphs"));
}

DataSource source_of(Call& call, size_t place) {
  return {.name = call.arguments[place], .loaded = std::move(call.loaded), .samples = call.samples};
}

void show_plan(const Call& call, const PlanTable& plan) {
  if (call.on_plan) return call.on_plan(plan);
  for (const PlanRow& row : plan) call.notify(concat(row.topic, ": ", row.text));
}

void add_table(const Table& table, std::vector<std::string>& lines) {
  std::vector<size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size() + 2);
  }
  for (const auto& row : table) {
    std::string& line = lines.emplace_back();
    for (size_t c = 0; c + 1 < row.size(); ++c) line += fmt::format("{:<{}}", row[c], widths[c]);
    line += row.back();
  }
}

Outcome outcome_of(const Json& results, std::optional<std::vector<std::string>> lines) {
  return {results.dump(-1, ' ', false, Json::error_handler_t::replace), std::move(lines)};
}

}  // namespace napgnn
