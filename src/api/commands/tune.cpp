#include "api/commands/tune.hpp"

#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/load/data_options.hpp"
#include "sweep/tuning.hpp"

namespace napgnn {

std::optional<Json> tune_for(TrainingRequest& request, DataSource data, double minutes, const Options& device,
                             const Call& call) {
  namespace fs = std::filesystem;
  const Kind& kind = kind_of(data);
  if (kind.vary == nullptr) fail_usage("--tune does not apply to ", kind.tasks);
  if (request.out.empty()) fail_usage("--tune needs --out, where it keeps its trials");
  if (!request.init.empty() || call.rank.count > 1)
    fail_usage("--tune does not go with --init, or with several ranks");
  if (data.name == "-") fail_usage("--tune reads the data twice, so it cannot take standard input");
  Options given = request_options(request, data);
  RunFolder lock(request.out, request.folder_mode(true), or_silence({}));
  // The run that follows the search is given no config, so it cannot guard that file.
  if (!request.config.empty()) lock.prepare({}, {request.config}, false);
  const fs::path trials = request.out / "tuning";
  if (lock.has_checkpoint() && !fs::exists(trials / "sweep.json"))
    fail_usage(request.out.string(),
               " holds a run that was not tuned; resume it without --tune, or give --force");
  if (!request.resume && fs::exists(trials / "sweep.json")) {
    if (!request.force)
      fail(request.out.string(),
           "it already holds a search; give --resume to carry on, or --force to replace it");
    fs::remove_all(trials / "runs");
    fs::remove(trials / "sweep.json");
  }

  data.options = take_data_options(given);
  const Options of_data = data.options;
  const MakeTask make = open_tasks(kind, {std::move(data), nullptr, true, or_silence({})}).make;
  bool stop = false;
  Call quiet = {.inform = or_silence({})};
  const SweepControl control = {
      .open_backend = [&] { return open_call_device(device, quiet); },
      .stop_requested = [&] { return stop; },
      .on_progress =
          [&](double seconds, int64_t total) {
            constexpr int64_t kTicks = 1000;  // In a second.
            stop =
                stop || !call.progress(std::min<int64_t>(total * kTicks - 1, std::llround(seconds * kTicks)),
                                       total * kTicks, [] { return "tuning"; });
          }};
  const std::optional<Tuned> tuned =
      tune(kind, make, *control.open_backend(), {given, 60 * minutes, trials, control});
  if (!tuned) return std::nullopt;
  write_file(request.out / kCheckpointName, read_file(tuned->checkpoint));
  request = {.options = of_data, .out = request.out, .resume = true};
  std::vector<std::string> flags;
  for (const auto& [name, value] : tuned->changed)
    flags.push_back(concat(flag_of(name), value == "true" ? "" : " " + value));
  return Json{{"trials", tuned->trials},
              {"default_val", tuned->default_val},
              {"chosen", flags.empty() ? "the defaults" : join(flags, " ")}};
}

}  // namespace napgnn
