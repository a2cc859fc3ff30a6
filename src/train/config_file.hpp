#pragma once

#include <filesystem>

#include "core/options.hpp"

namespace napgnn {

/// Every option of a run, as it is in force.
struct Config {
  Options values;
  const OptionTable* table = nullptr;  ///< Gives their order and types. Any others follow, as text.
  /// Of the config, model and checkpoint files. Version 2 adds the data plan, and witness and discrete
  /// reasoners.
  int format_version = 1;
};

/// A JSON object, as `train` writes it to config.json.
std::string config_text(const Config& config);

/// The options in such an object, unchecked. It may leave out any and may have comments, and a list becomes
/// its values with commas between. Errors start with `source`.
Options parse_config(const std::string& source, const std::string& text);

Options read_config(const std::filesystem::path& path);

}  // namespace napgnn
