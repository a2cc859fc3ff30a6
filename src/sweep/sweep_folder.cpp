#include "sweep/sweep_folder.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/version.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace {

using PlainJson = nlohmann::json;  // Its keys are sorted.

constexpr const char* kVersionKey = "format_version";
constexpr const char* kManifestName = "sweep.json";
constexpr int kVersion = 2;  // Only a manifest with extensions needs it.

/// Calls read(the object in the file), and names the file in any error.
template <class Read>
auto with_object(const std::filesystem::path& path, const Read& read) {
  try {
    PlainJson json = PlainJson::parse(decode_text(read_file(path), path.native()), nullptr, true,
                                      /*ignore_comments=*/true);
    if (!json.is_object()) fail(path.string(), "expected a JSON object");
    check_format_version(path.string(), "the sweep", json.value(kVersionKey, kVersion), kVersion);
    json.erase(kVersionKey);
    return read(json);
  } catch (const PlainJson::exception& error) {
    const std::string_view message = error.what();
    fail(path.string(), message.substr(message.find(']') + 2));  // After the library's own error number.
  }
}

std::string text_of(PlainJson json) {
  json[kVersionKey] = json.contains("extensions") ? kVersion : 1;
  return json.dump(-1, ' ', false, PlainJson::error_handler_t::replace) + "\n";
}

/// JSON writes NaN as null.
double number(const PlainJson& json) { return json.is_null() ? NAN : json.get<double>(); }

std::vector<double> numbers(const PlainJson& list) {
  std::vector<double> values;
  for (const PlainJson& value : list) values.push_back(number(value));
  return values;
}

/// How `found` differs from `wanted`, or nothing. A name that only one has counts if `whole`.
std::string difference(const Options& found, const Options& wanted, bool whole) {
  for (const auto& [name, value] : found) {
    const auto other = wanted.find(name);
    if (other == wanted.end() ? whole : other->second != value) {
      return concat("its ", name, " is ", value, ", and here ",
                    other == wanted.end() ? "not given" : other->second);
    }
  }
  for (const auto& [name, value] : wanted) {
    if (whole && !found.contains(name)) return concat("it was not given ", name, ", which here is ", value);
  }
  return "";
}

}  // namespace

Options sweep_data_options(const std::filesystem::path& folder) {
  std::error_code unknown;
  if (!std::filesystem::exists(folder / kManifestName, unknown)) return {};
  Options options = with_object(folder / kManifestName,
                                [](const PlainJson& json) { return json.at("options").get<Options>(); });
  if (options.contains("no_self_loops"))
    options.emplace("plan_version", "1");  // There was no other at first.
  return options.contains("plan_version") ? Options{{"plan_version", options.at("plan_version")}} : Options();
}

std::string summary_json(const Grid& grid, const Summary& summary) {
  PlainJson json = {{"runs", grid.num_runs()},
                    {"pending", 0},
                    {"metric", summary.metric},
                    {"part", kPartNames[summary.part]},
                    {"comparisons", PlainJson::array()}};
  if (!summary.graph_verdict.empty()) json["graph_verdict"] = summary.graph_verdict;
  if (!summary.baselines.empty()) json["baselines"] = summary.baselines;
  for (const Standing& one : summary.ranking) {
    json["ranking"].push_back({{"name", one.name},
                               {"score", one.score.mean},
                               {"margin", one.score.margin},
                               {"val", one.val},
                               {"near_best", one.near_best},
                               {"diverged", one.diverged}});
  }
  for (const Comparison& pair : summary.comparisons) {
    json["comparisons"].push_back({{"first", pair.first},
                                   {"second", pair.second},
                                   {"difference", pair.difference.mean},
                                   {"margin", pair.difference.margin},
                                   {"adjusted_p", pair.adjusted_p},
                                   {"verdict", pair.verdict}});
  }
  return json.dump(-1, ' ', false, PlainJson::error_handler_t::replace);
}

SweepFolder::SweepFolder(std::filesystem::path path, Grid grid,
                         const std::function<Identity(const Options&)>& identify)
    : path_(std::move(path)) {
  namespace fs = std::filesystem;
  const fs::path manifest = path_ / kManifestName;
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) fail(path_.string(), "cannot make the folder: ", error.message());
  // In this order, since another process may be making the same sweep's folder at this moment.
  for (const char* name : {"results.csv", "report.html", "runs"}) {
    if (fs::exists(path_ / name, error) && !fs::exists(manifest, error))
      fail(path_.string(), "it holds ", name, " but no sweep.json; give another --out");
  }
  std::map<Options, Identity> known;  // Finding one builds a task.
  const auto identity_of = [&](const Grid& some) -> const Identity& {
    const Options first = some.run_options(0);
    return known.contains(first) ? known.at(first) : known.emplace(first, identify(first)).first->second;
  };
  if (!fs::exists(manifest, error)) {
    const Identity& identity = identity_of(grid);
    try {
      write_file({manifest, false}, text_of({{"grid", grid.lists()},
                                             {"options", identity.options},
                                             {"data", std::to_string(identity.data)}}));
    } catch (const ExistingFileError&) {
      // Another process was first. Its manifest is compared below.
    }
  }
  const auto refuse = [&](const std::string& cause) {
    if (!cause.empty()) fail(path_.string(), "it holds another sweep: ", cause, "; give another --out");
  };
  with_object(manifest, [&](PlainJson json) {
    grids_.emplace_back(json.at("grid").get<Options>());
    for (const PlainJson& lists : json.value("extensions", PlainJson::array()))
      grids_.emplace_back(lists.get<Options>());
    if (!grid.extends(grids_.back())) refuse(difference(grids_.back().lists(), grid.lists(), true));
    const Identity& identity = identity_of(grids_.front());
    if (json.at("data") != std::to_string(identity.data)) refuse("it ran on other data");
    refuse(difference(json.at("options").get<Options>(), identity.options, false));
    if (grid.lists() == grids_.back().lists()) return;
    json["extensions"].push_back(grid.lists());
    write_file(manifest, text_of(json));
    grids_.push_back(std::move(grid));
  });
  fs::create_directory(path_ / "runs", error);
  if (error) fail((path_ / "runs").string(), "cannot make the folder: ", error.message());
}

std::string SweepFolder::name_of(int64_t run) const {
  size_t first = 0;
  std::optional<int64_t> there;
  while (first + 1 < grids_.size() && !(there = grids_[first].find_run(grids_.back(), run))) ++first;
  return concat(first > 0 ? concat(first, "-") : "", there.value_or(run));
}

std::filesystem::path SweepFolder::record_path(int64_t run) const {
  return path_ / "runs" / (name_of(run) + ".json");
}

std::filesystem::path SweepFolder::checkpoint_path(int64_t run) const {
  return path_ / "runs" / (name_of(run) + ".unfinished");
}

bool SweepFolder::has(int64_t run) const {
  std::error_code ignored;
  return std::filesystem::exists(record_path(run), ignored);
}

RunRecord SweepFolder::read(int64_t run) const {
  return with_object(record_path(run), [&](const PlainJson& json) {
    const PlainJson& scores = json.at("scores");
    RunRecord record = {
        .options = json.at("options").get<Options>(),
        .divergence = json.at("divergence"),
        .metric = json.at("metric"),
        .higher_is_better = json.at("higher_is_better"),
        .scores = {number(scores.at(kTrain)), number(scores.at(kVal)), number(scores.at(kTest))},
        .data = json.at("data"),
        .parameters = json.at("parameters"),
        .best_epoch = json.at("best_epoch"),
        .losses = numbers(json.at("losses")),
        .vals = numbers(json.at("vals")),
        .breakdown = {json.at("by"), json.at("groups"), numbers(json.at("group_scores")),
                      numbers(json.value("group_counts", PlainJson::array()))},
        .baselines = json.value("baselines", Baselines()),
        .step_ms = number(json.at("step_ms")),
        .seconds = number(json.at("seconds")),
        .memory_bytes = number(json.at("memory_bytes"))};
    if (record.breakdown.groups.size() != record.breakdown.scores.size())
      fail(record_path(run).string(), "the file is damaged: its groups and their scores differ in number");
    return record;
  });
}

void SweepFolder::write(int64_t run, const RunRecord& record) const {
  write_file(record_path(run), text_of({{"options", record.options},
                                        {"divergence", record.divergence},
                                        {"metric", record.metric},
                                        {"higher_is_better", record.higher_is_better},
                                        {"scores", record.scores},
                                        {"data", record.data},
                                        {"parameters", record.parameters},
                                        {"best_epoch", record.best_epoch},
                                        {"losses", record.losses},
                                        {"vals", record.vals},
                                        {"by", record.breakdown.by},
                                        {"groups", record.breakdown.groups},
                                        {"group_scores", record.breakdown.scores},
                                        {"group_counts", record.breakdown.counts},
                                        {"baselines", record.baselines},
                                        {"step_ms", record.step_ms},
                                        {"seconds", record.seconds},
                                        {"memory_bytes", record.memory_bytes}}));
}

}  // namespace napgnn
