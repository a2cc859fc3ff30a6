#include "napgnn/files.hpp"

#include <algorithm>

#include "api/datasets/options.hpp"
#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/load/load.hpp"

namespace napgnn {

DataSettings take_data_settings(Options& options) {
  Options rest;
  for (const auto& [given, value] : options) {
    std::string name = given;
    std::replace(name.begin(), name.end(), '-', '_');
    rest[name] = value;
  }
  DataSettings settings;
  for (const DataOption& option : data_options()) {
    const auto entry = rest.extract(option.name);
    const bool is_switch = option.value_name.empty();
    if (!entry || (is_switch && entry.mapped() == "false")) continue;
    if (is_switch && entry.mapped() != "true")
      fail_usage(option.flag(), " is '", entry.mapped(), "'; expected true or false");
    settings[option.name] = entry.mapped();
  }
  options = std::move(rest);
  return settings;
}

Dataset read_dataset(const std::string& name, const Options& options, const Notify& notify) {
  Options rest = options;
  const DataSettings settings = take_data_settings(rest);
  if (!rest.empty()) fail_unknown("option", rest.begin()->first, names_of(data_options()));
  return load_with_settings(name, settings, Purpose::kKeep, or_silence(notify));
}

void write_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format,
                   const Notify& notify) {
  save_dataset(data, path, notify, format);
}

}  // namespace napgnn
