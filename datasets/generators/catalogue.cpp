#include "datasets/generators/catalogue.hpp"

#include "core/names.hpp"
#include "datasets/generators/salsa/salsa.hpp"
#include "datasets/generators/sequences/sequences.hpp"

namespace napgnn {
namespace {

constexpr std::string_view kPrefixes[] = {"clrs", "salsa", "task"};  // As Suite.

const std::vector<clrs::Recipe>& recipes_of(Suite suite) {
  return suite == Suite::kSalsa ? salsa::recipes() : clrs::recipes();
}

}  // namespace

std::optional<GeneratorName> parse_generator_name(std::string_view dataset) {
  const size_t colon = dataset.find(':');
  const auto* const prefix = std::find(std::begin(kPrefixes), std::end(kPrefixes), dataset.substr(0, colon));
  if (prefix == std::end(kPrefixes)) return std::nullopt;
  GeneratorName name = {static_cast<Suite>(prefix - std::begin(kPrefixes))};
  if (colon != std::string_view::npos) name.member = dataset.substr(colon + 1);
  if (name.member.empty()) return name;
  if (name.suite == Suite::kTask) {
    find_named(sequences::rules(), "task", name.member);
  } else {
    recipe_named(name);
  }
  return name;
}

std::vector<SuiteMember> members_of(Suite suite) {
  std::vector<SuiteMember> members;
  if (suite == Suite::kTask) {
    for (const sequences::Rule& rule : sequences::rules())
      members.push_back({"task:" + rule.name, rule.summary});
  } else {
    for (const clrs::Recipe& recipe : recipes_of(suite)) {
      if (recipe.in_benchmark) members.push_back({recipe.dataset_name(), recipe.summary});
    }
  }
  return members;
}

const clrs::Recipe& recipe_named(const GeneratorName& name) {
  return find_named(recipes_of(name.suite),
                    name.suite == Suite::kSalsa ? "SALSA-CLRS algorithm" : "CLRS algorithm", name.member);
}

}  // namespace napgnn
