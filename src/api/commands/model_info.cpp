#include "api/commands/model_info.hpp"

#include "api/commands/shared.hpp"
#include "datasets/formats/foreign.hpp"
#include "model_file/weights.hpp"
#include "train/run_folder.hpp"

namespace napgnn {

std::optional<Outcome> describe_model(const std::string& name) {
  std::error_code unknown;
  const bool may_be = ends_with_any_case(name, ".safetensors") ||
                      std::filesystem::exists(std::filesystem::path(name) / kModelFileName, unknown);
  if (!may_be || !is_model(Input(name))) return std::nullopt;
  const TensorFile model = read_model_file(name);
  const Kind& kind = kind_of(model);
  Json facts = {{"kind", kind.model}, {"format_version", std::stoi(model.text("format_version"))}};
  facts.update(kind.describe(model));
  const Json options = Json::parse(model.text("options"));
  for (const char* key : {"processor", "aggregator", "dim", "layers", "heads", "metric", "seed"}) {
    if (options.contains(key)) facts[key] = options[key];
  }
  size_t parameters = 0;
  for (const auto& [tensor_name, tensor] : model.tensors) parameters += tensor.values.size();
  facts["parameters"] = parameters;
  return outcome_of(facts);
}

}  // namespace napgnn
