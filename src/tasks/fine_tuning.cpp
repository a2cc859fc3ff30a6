#include "tasks/fine_tuning.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/text.hpp"
#include "model_file/weights.hpp"
#include "train/run_folder.hpp"

namespace napgnn {
namespace {

/// Whether the head of `old` can give every value of the label.
bool gives_label(const Encoding& old, const Encoding& fitted, const Column& label) {
  if (old.level != fitted.level || old.answer != fitted.answer || old.label.name != label.name) return false;
  if (!label.categorical) return old.label.width() == label.width;
  const std::vector<std::string>& known = old.label.categories;
  return std::all_of(label.categories.begin(), label.categories.end(), [&](const std::string& name) {
    return std::find(known.begin(), known.end(), name) != known.end();
  });
}

/// Parts of the names of tensors that mean something else now, even where their shapes are the same.
std::vector<std::string> outdated_parts(const TensorFile& init, const TensorFile& now) {
  if (now.metadata.contains("task")) {
    if (init.text("task") == now.text("task")) return {};
    return {"head."};
  }
  if (!now.metadata.contains("encoding")) return {};
  const Encoding before = stored_encoding(init);
  const Encoding after = stored_encoding(now);
  std::vector<std::string> parts;
  if (before.node_inputs != after.node_inputs) parts.emplace_back("input.");
  if (before.edge_inputs != after.edge_inputs) parts.emplace_back("edge.");
  const bool same_readout =
      after.level == Level::kNode || stored_settings(init).at("readout") == now.text("readout");
  if (before.level != after.level || before.answer != after.answer || before.label != after.label ||
      !same_readout)
    parts.emplace_back("head.");
  return parts;
}

}  // namespace

Settings settings_for_init(const TensorFile& init, TaskKind kind, const Settings& given) {
  const char* const needed = kind == kGraphTask      ? "graph network"
                             : kind == kSequenceTask ? "sequence model"
                                                     : "reasoner";
  if (init.text("kind") != needed)
    fail(init.path, "it holds a ", init.text("kind"), ", and this data needs a ", needed);
  const Settings stored = stored_settings(init);
  const Settings asked = to_settings(with_settings({.kind = kEveryTask}, given));
  Settings settings = given;
  for (const char* name :
       {"aggregator", "dim", "layers", "heads", "global", "processor", "triplet_features"}) {
    if (!stored.contains(name)) continue;
    if (given.contains(name) && asked.at(name) != stored.at(name)) {
      fail_usage(find_named(train_options(), "option", name).flag(), " is ", given.at(name),
                 ", but the model of --init has ", stored.at(name));
    }
    settings[name] = stored.at(name);
  }
  for (const char* name : {"epsilon", "readout", "directed", "no_self_loops", "hints", "hint_feedback"}) {
    if (stored.contains(name)) settings.emplace(name, stored.at(name));
  }
  return settings;
}

Encoding carry_encoding(const Encoding& old, Encoding fitted, const Dataset& data, const Column& label) {
  const auto carry = [](const auto& columns, const auto& before, auto& now) {
    if (!before.empty() && has_columns(columns, before)) now = before;
  };
  carry(data.node_columns, old.node_inputs, fitted.node_inputs);
  carry(data.edge_columns, old.edge_inputs, fitted.edge_inputs);
  if (gives_label(old, fitted, label)) fitted.label = old.label;
  return fitted;
}

void take_weights(const TensorFile& init, const Task& task, const Notify& notify) {
  TensorFile now = {init.path, task.describe_model()};
  now.metadata["readout"] = task.options().readout;
  store_weights(task.parameters().list(), now);
  const std::vector<std::string> outdated = outdated_parts(init, now);
  std::vector<std::string> anew;
  for (const Parameter& parameter : task.parameters().list()) {
    const std::string& name = parameter.name;
    const bool changed = std::any_of(outdated.begin(), outdated.end(), [&](const std::string& part) {
      return name.starts_with(part) || (part == "edge." && name.find(".edge.") != std::string::npos);
    });
    const auto stored = init.tensors.find(name);
    if (!changed && stored != init.tensors.end() && stored->second.shape == now.tensors.at(name).shape) {
      parameter.value.assign(stored->second.values);
    } else if (const std::string layer = name.substr(0, name.rfind('.'));
               anew.empty() || anew.back() != layer) {
      anew.push_back(layer);
    }
  }
  notify(
      concat("starting from ", init.path, anew.empty() ? "" : ", with new weights for " + short_list(anew)));
}

}  // namespace napgnn
