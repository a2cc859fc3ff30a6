#pragma once

#include <fmt/core.h>

#include "api/commands/shared.hpp"

namespace napgnn {

/// The same facts twice: as keys of an object, and as lines for a person.
struct InfoView {
  void row(std::string_view name, const std::string& value) {
    lines.push_back(fmt::format("{:<15}{}", name, value));
  }

  Json object = Json::object();
  std::vector<std::string> lines;
};

}  // namespace napgnn
