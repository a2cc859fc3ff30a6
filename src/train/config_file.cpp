#include "train/config_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/names.hpp"
#include "core/version.hpp"
#include "datasets/io/unicode.hpp"
#include "train/task.hpp"

namespace napgnn {
namespace {

constexpr const char* kVersionKey = "format_version";
constexpr int kConfigVersion = 2;

Json parse_object(const std::string& source, const std::string& text) {
  try {
    Json json = Json::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (!json.is_object()) fail(source, "expected a JSON object of options, such as {\"dim\": 64}");
    return json;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(source, message.substr(message.find(']') + 2));  // After the library's own error number.
  }
}

Json typed_value(Option::Type type, const std::string& text) {
  if (type == Option::Type::kText) return text;
  return type == Option::Type::kNumber ? Json(parse_option<double>("", text)) : Json::parse(text);
}

}  // namespace

std::string config_text(const Config& config) {
  Json json = {{kVersionKey, config.format_version}};
  Options rest = config.values;
  for (const Option& option : *config.table) {
    if (const auto entry = rest.extract(option.name))
      json[option.name] = typed_value(option.type, entry.mapped());
  }
  for (const auto& [name, text] : rest) json[name] = text;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Options parse_config(const std::string& source, const std::string& text) {
  Options options;
  const Json json = parse_object(source, text);
  for (const auto& entry : json.items()) {
    std::vector<std::string> values;
    for (const Json& value : entry.value().is_array() ? entry.value() : Json::array({entry.value()})) {
      if (!value.is_primitive() || value.is_null())
        fail(source, "'", entry.key(), "' must be a number, a word, true or false, or a list of them");
      std::string& one = values.emplace_back(value.is_string() ? value.get<std::string>() : value.dump());
      if (value.is_number_float() && one.ends_with(".0")) one.resize(one.size() - 2);
    }
    std::string name = entry.key();
    std::replace(name.begin(), name.end(), '-', '_');
    options[name] = join(values, ",");
  }
  if (const auto version = options.extract(kVersionKey)) {
    check_format_version(source, "the config", std::atoll(version.mapped().c_str()), kConfigVersion);
    // A graph run's own config of version 1 names every option but the plan and the block, of which there was
    // only one each.
    const bool is_whole =
        options.contains("no_self_loops") && options.contains("directed") && options.contains("bias_init");
    if (is_whole && version.mapped() == "1") options.emplace("plan_version", "1");
    if (is_whole) options.emplace("block", "paper");
  }
  return options;
}

Options read_config(const std::filesystem::path& path) {
  return parse_config(path, decode_text(read_file(path), path.native()));
}

}  // namespace napgnn
