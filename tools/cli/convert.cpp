#include <future>
#include <memory>

#include "commands.hpp"
#include "core/names.hpp"
#include "data_flags.hpp"
#include "datasets/load/load.hpp"
#include "output.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

struct ConvertCall {
  std::string input, output, format;
  DataFlags data;
  bool force = false;
  bool json = false;
};

int convert(const ConvertCall& options) {
  check_output_format(options.output, options.format);
  std::string target = options.output;
  while (target.size() > 1 && target.ends_with('/')) target.pop_back();
  std::error_code unknown;
  const bool empty_folder =
      std::filesystem::is_directory(target, unknown) && std::filesystem::is_empty(target, unknown);
  prepare_output(target, options.force || empty_folder);
  const Dataset data = options.data.load(options.input, Purpose::kKeep);
  // On a large graph, counting takes about as long as writing.
  std::future<EdgeCounts> counts =
      std::async(std::launch::async | std::launch::deferred, count_edges, std::cref(data));
  save_dataset(data, options.output, print_note, options.format);
  print_summary(data, counts.get(), nullptr, options.json);
  return 0;
}

}  // namespace

Command convert_command() {
  const auto options = std::make_shared<ConvertCall>();
  std::vector<Argument> arguments = {
      {"INPUT", "", "A file, a folder, an archive or a fetched name", &options->input},
      {"OUTPUT", "", "A file, whose extension names the format, or a folder ending in / for two CSV tables",
       &options->output},
      {"--to", "FORMAT", "The output's format: " + join(format_names(true)), &options->format},
      {"--force", "", "Replace OUTPUT if it exists", &options->force}};
  options->data.add_arguments(arguments);
  arguments.push_back({"--json", "", "Print one JSON object", &options->json});
  return {"convert", "Write a data set in another format", arguments,
          [options] { return convert(*options); }};
}

}  // namespace napgnn::cli
