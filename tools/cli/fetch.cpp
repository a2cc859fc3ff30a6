#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "datasets/load/published.hpp"
#include "interrupt.hpp"
#include "progress.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

struct FetchCall {
  std::string name;
  bool list = false;
  bool force = false;
  bool json = false;
};

void print_list() {
  for (const PublishedSet& set : published_sets()) {
    const std::string file = set.files.size() == 1 ? set.files[0].name : "ind." + set.name + ".*";
    fmt::print("{:<17}{}/{}\n{:<17}{}\n", set.name, set.base, file,
               std::filesystem::exists(cached_path(set)) ? "  (fetched)" : "", set.credit);
  }
}

int run_fetch(const FetchCall& call) {
  if (call.list == !call.name.empty()) fail_usage("give the NAME of a data set, or --list");
  if (call.list) return print_list(), 0;
  const PublishedSet* const set = find_published(call.name);
  if (set == nullptr) fail_unknown("data set", call.name, names_of(published_sets()));
  if (!call.force && std::filesystem::exists(cached_path(*set))) {
    print_note(set->name + " is already fetched; --force fetches it again");
  } else {
    ProgressDisplay display;
    catch_interrupts();
    const auto progress = [&display](const std::string& file, int64_t done, int64_t total) {
      if (total > 0 && done > 0 && display.due(done, total))
        display.show(done, total, fmt::format("{}  {}", file, bytes_text(static_cast<double>(done))));
      return !interrupted();
    };
    try {
      fetch(*set, progress, print_note);
    } catch (const Error&) {
      if (interrupted()) return interrupted_status();
      throw;
    }
  }
  print_results({{"name", set->name}, {"path", cached_path(*set).string()}, {"credit", set->credit}},
                call.json);
  return 0;
}

}  // namespace

Command fetch_command() {
  const auto call = std::make_shared<FetchCall>();
  return {"fetch",
          "Download a public data set, after which its name stands for it",
          {{"[NAME]", "", "Such as cora, mutag, ppi or ogbg-molhiv", &call->name},
           {"--list", "", "Show the names, with their sources and credits", &call->list},
           {"--force", "", "Download it again", &call->force},
           {"--json", "", "Print one JSON object", &call->json}},
          [call] { return run_fetch(*call); }};
}

}  // namespace napgnn::cli
