#include "tasks/kinds.hpp"

#include <algorithm>

#include "tasks/fine_tuning.hpp"
#include "tasks/graph/kind.hpp"
#include "tasks/reasoner/kind.hpp"
#include "tasks/sequence/task.hpp"

namespace napgnn {

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> table = {sequence_kind(), reasoner_kind(), graph_kind()};
  return table;
}

const Kind& kind_of(const DataSource& data) {
  // The last takes whatever the others do not.
  return *std::find_if(kinds().begin(), kinds().end() - 1,
                       [&](const Kind& kind) { return kind.recognises(data); });
}

const Kind& kind_of(const TensorFile& model) {
  for (const Kind& kind : kinds()) {
    if (kind.model == model.text("kind")) return kind;
  }
  fail(model.path, "it holds a ", model.text("kind"), ", which this napgnn does not know");
}

OptionTable all_options(OptionTable Kind::*table) {
  OptionTable all;
  for (const Kind& kind : kinds()) all = joined({kind.*table, all});
  return all;
}

Options options_for(const Kind& kind, OptionTable Kind::*table, const Options& options) {
  Options checked = checked_options(joined({kind.*table, all_options(table)}), options);
  for (const auto& [name, value] : checked) {
    if (find_option(kind.*table, name) == nullptr)
      fail_usage(flag_of(name), " does not apply to ", kind.tasks);
  }
  return checked;
}

TaskSource open_tasks(const Kind& kind, TaskRequest request) {
  const TensorFile* const init = request.init;
  if (init != nullptr && init->text("kind") != kind.model)
    fail(init->path, "it holds a ", init->text("kind"), ", and this data needs a ", kind.model);
  options_for(kind, &Kind::train_options, request.data.options);
  TaskSource source = kind.open(std::move(request));
  source.make = [&kind, init, make = std::move(source.make)](Backend& backend, const Options& given) {
    const Options options = options_for(kind, &Kind::train_options, given);
    TrainOptions{.bfloat16 = is_on(options, "bfloat16"), .tf32 = is_on(options, "tf32")}.precision_on(
        backend);
    return make(backend, init == nullptr ? options : options_for_init(*init, kind.train_options, options));
  };
  return source;
}

}  // namespace napgnn
