#include "api/commands/generated_info.hpp"
#include "api/commands/model_info.hpp"
#include "api/commands/shared.hpp"
#include "api/commands/summary.hpp"
#include "tasks/graph/model_data.hpp"

namespace napgnn {
namespace {

Outcome run_info(Call call) {
  DataSource source = source_of(call, 0);
  source.options = take_data_options(call.options);
  if (!source.in_memory() && source.options.empty()) {
    if (std::optional<Outcome> described = describe_generated(source.name)) return *described;
    if (std::optional<Outcome> described = describe_model(source.name)) return *described;
  }
  const Dataset data = planned_data(std::move(source), DataUse::kConvert, call.notify);
  const Statistics statistics = compute_statistics(data);
  return describe_dataset(data, count_edges(data), &statistics);
}

}  // namespace

Command info_command() {
  return {
      "info",
      "Describe a data set or a model",
      "napgnn info examples/clubs",
      {{"DATASET",
        "A file, a folder, an archive, a fetched name, a model, or a generator: try clrs, salsa or task"}},
      data_options(),
      run_info};
}

}  // namespace napgnn
