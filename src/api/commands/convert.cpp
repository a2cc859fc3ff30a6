#include <future>

#include "api/commands/shared.hpp"
#include "api/commands/summary.hpp"
#include "core/names.hpp"
#include "datasets/load/load.hpp"
#include "tasks/graph/model_data.hpp"

namespace napgnn {
namespace {

Outcome run_convert(Call call) {
  DataSource source = source_of(call, 0);
  source.options = take_data_options(call.options);
  const std::string format = value_of(call.options, "to");
  Destination destination(call.arguments[1], is_on(call.options, "force"), {source.name});
  check_output_format(destination.path, format);
  // Before the data, which may take long to read. A folder may be written into beside its own inputs.
  if (!destination.replace) check_destination(destination);
  destination.inputs.clear();
  source.files_read = &destination.inputs;
  remove_stale_temporaries(destination.path);
  const Dataset data = planned_data(std::move(source), DataUse::kConvert, call.notify);
  // On a large graph, counting takes about as long as writing.
  std::future<EdgeCounts> counts =
      std::async(std::launch::async | std::launch::deferred, count_edges, std::cref(data));
  save_dataset(data, destination, call.notify, format);
  return describe_dataset(data, counts.get(), nullptr);
}

}  // namespace

Command convert_command() {
  return {
      "convert",
      "Write a data set in another format",
      "napgnn convert examples/clubs clubs.h5 --label club",
      {{"INPUT", "A file, a folder, an archive or a fetched name"},
       {"OUTPUT", "A file, whose extension names the format, or a folder ending in / for two CSV tables"}},
      joined(
          {grouped("Output", {text_option("to", "FORMAT", "The output's format: " + join(format_names(true))),
                              switch_option("force", "Replace OUTPUT if it exists")}),
           data_options()}),
      run_convert};
}

}  // namespace napgnn
