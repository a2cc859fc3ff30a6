#include "tasks/fine_tuning.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "model_file/weights.hpp"
#include "train/run_folder.hpp"

namespace napgnn {

Options options_for_init(const TensorFile& init, const OptionTable& table, const Options& given) {
  const Options stored = stored_options(init);
  Options options = given;
  for (const Option& option : having(table, Option::kShapesModel | Option::kFromInit)) {
    if (!stored.contains(option.name)) continue;
    const std::string theirs = option.checked(stored.at(option.name));
    const std::string& ours = options.emplace(option.name, theirs).first->second;
    if (option.has(Option::kShapesModel) && ours != theirs)
      fail_usage(flag_of(option.name), " is ", ours, ", but the model of --init has ", theirs);
  }
  return options;
}

PlanRow take_weights(const TensorFile& init, const Task& task) {
  TensorFile now;
  store_weights(task.parameters().list(), now);
  const std::vector<Section> outdated = task.outdated_sections(init);
  std::vector<std::string> anew;
  for (const Parameter& parameter : task.parameters().list()) {
    const std::string& name = parameter.name;
    const bool changed = std::find(outdated.begin(), outdated.end(), parameter.section) != outdated.end();
    const auto stored = init.tensors.find(name);
    if (!changed && stored != init.tensors.end() && stored->second.shape == now.tensors.at(name).shape) {
      parameter.value.assign(stored->second.values);
    } else if (const std::string layer = name.substr(0, name.rfind('.'));
               anew.empty() || anew.back() != layer) {
      anew.push_back(layer);
    }
  }
  return {"weights", concat("starting from ", init.path,
                            anew.empty() ? "" : ", with new weights for " + short_list(anew))};
}

}  // namespace napgnn
