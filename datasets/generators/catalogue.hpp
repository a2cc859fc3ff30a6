#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn {

enum class Suite { kClrs, kSalsa, kTask };

/// A DATASET such as "clrs:bfs", or a whole suite such as "clrs".
struct GeneratorName {
  Suite suite = Suite::kClrs;
  std::string member;  ///< Empty for the whole suite.
};

struct SuiteMember {
  std::string name;  ///< With its prefix.
  std::string summary;
};

/// Nothing if `dataset` is not meant as a generator. Throws UsageError, with the nearest names, if it is but
/// none has that name.
std::optional<GeneratorName> parse_generator_name(std::string_view dataset);

std::vector<SuiteMember> members_of(Suite suite);

/// For a member of kClrs or kSalsa.
const clrs::Recipe& recipe_named(const GeneratorName& name);

}  // namespace napgnn
