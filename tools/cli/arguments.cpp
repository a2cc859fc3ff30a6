#include "arguments.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/parse.hpp"
#include "devices/devices.hpp"
#include "terminal.hpp"

namespace napgnn::cli {

void DeviceChoice::add_arguments(std::vector<Argument>& arguments) {
  const auto set_threads = [this](const std::string& text) {
    threads = parse_option<int>("--threads", text);
  };
  arguments.push_back({"--device", "NAME", "auto, cpu, cuda or cuda:N", &name});
  arguments.push_back({"--threads", "N", "CPU threads; 0, the default, for all cores", set_threads});
}

std::shared_ptr<Backend> DeviceChoice::open() const { return open_device(name, threads, print_note); }

void OptionFlags::add_arguments(std::vector<Argument>& arguments, const std::vector<std::string>& names) {
  for (const Option& option : train_options()) {
    if (!names.empty() && std::find(names.begin(), names.end(), option.name) == names.end()) continue;
    if (std::holds_alternative<bool TrainOptions::*>(option.member)) {
      arguments.push_back({option.flag(), "", option.help, &switches_[option.name]});
      continue;
    }
    const char* number = std::holds_alternative<int64_t TrainOptions::*>(option.member) ? "N" : "X";
    const bool chooses = !option.choices.empty();
    arguments.push_back({option.flag(), chooses ? "NAME" : number,
                         chooses ? option.help + ": " + join(option.choices) : option.help,
                         [this, name = option.name](const std::string& text) { values_[name] = text; }});
  }
}

Settings OptionFlags::unchecked() const {
  Settings settings = values_;
  for (const auto& [name, given] : switches_) {
    if (given) settings[name] = "true";
  }
  return settings;
}

Settings OptionFlags::checked() const {
  Settings settings = unchecked();
  with_settings({}, settings);
  return settings;
}

}  // namespace napgnn::cli
