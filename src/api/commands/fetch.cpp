#include <fmt/core.h>

#include "api/commands/shared.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "datasets/load/published.hpp"

namespace napgnn {
namespace {

Outcome list_published() {
  Json sets;
  std::vector<std::string> lines;
  for (const PublishedSet& set : published_sets()) {
    const std::string address =
        set.base + "/" + (set.files.size() == 1 ? set.files[0].name : "ind." + set.name + ".*");
    const bool fetched = std::filesystem::exists(cached_path(set));
    sets.push_back({{"name", set.name}, {"address", address}, {"credit", set.credit}, {"fetched", fetched}});
    lines.push_back(fmt::format("{:<17}{}", set.name, address));
    lines.push_back(fmt::format("{:<17}{}", fetched ? "  (fetched)" : "", set.credit));
  }
  return outcome_of({{"datasets", sets}}, lines);
}

Outcome run_fetch(const Call& call) {
  if (is_on(call.options, "list") != call.arguments.empty())
    fail_usage("give the NAME of a data set, or --list");
  if (call.arguments.empty()) return list_published();
  const PublishedSet* const set = find_published(call.arguments[0]);
  if (set == nullptr) fail_unknown("data set", call.arguments[0], names_of(published_sets()));
  if (!is_on(call.options, "force") && std::filesystem::exists(cached_path(*set))) {
    call.inform(set->name + " is already fetched; --force fetches it again");
  } else {
    bool stopped = false;
    const auto progress = [&](const std::string& file, int64_t done, int64_t total) {
      stopped = !call.progress(done, total,
                               [&] { return concat(file, "  ", bytes_text(static_cast<double>(done))); });
      return !stopped;
    };
    try {
      fetch(*set, progress, call.inform);
    } catch (const Error&) {
      if (stopped) return {.stopped = true};
      throw;
    }
  }
  return outcome_of({{"name", set->name}, {"path", cached_path(*set).string()}, {"credit", set->credit}});
}

}  // namespace

Command fetch_command() {
  return {"fetch",
          "Download a public data set, after which its name stands for it",
          "napgnn fetch cora",
          {{"[NAME]", "Such as cora, mutag, ppi or ogbg-molhiv"}},
          {switch_option("list", "Show the names, with their sources and credits"),
           switch_option("force", "Download it again")},
          run_fetch};
}

}  // namespace napgnn
