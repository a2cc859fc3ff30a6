#include "core/options.hpp"

#include "core/names.hpp"
#include "core/text.hpp"

namespace napgnn {
namespace {

void check_range(const Option& option, const std::string& text, double number) {
  const Option::Range& range = option.range;
  if (number < range.least || (range.open_below && number == range.least)) {
    fail_usage(flag_of(option.name), " is ", text, "; expected ",
               range.open_below ? "more than " : "at least ", number_text(range.least));
  }
  if (number > range.most || (range.open_above && number == range.most)) {
    fail_usage(flag_of(option.name), " is ", text, "; expected ",
               range.open_above ? "less than " : "at most ", number_text(range.most));
  }
}

}  // namespace

std::string Option::checked(const std::string& text) const {
  const std::string flag = flag_of(name);
  if (type == Type::kInteger) {
    const auto value = parse_option<int64_t>(flag, text);
    check_range(*this, text, static_cast<double>(value));
    return std::to_string(value);
  }
  if (type == Type::kNumber) {
    const auto value = parse_option<double>(flag, text);
    check_range(*this, text, value);
    return csv_number(value);
  }
  if (type == Type::kSwitch && text != "true" && text != "false")
    fail_usage(flag, " is '", text, "'; expected true or false");
  if (choices) {
    const std::vector<std::string> known = choices();
    if (std::find(known.begin(), known.end(), text) == known.end()) fail_unknown(name, text, known);
  }
  if (text.empty()) fail_usage(flag, " is empty");
  return text;
}

std::string flag_of(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return "--" + name;
}

Option text_option(std::string name, std::string value_name, std::string help, unsigned traits) {
  return {.name = std::move(name),
          .help = std::move(help),
          .traits = traits,
          .value_name = std::move(value_name)};
}

Option switch_option(std::string name, std::string help, unsigned traits) {
  return {.name = std::move(name), .help = std::move(help), .traits = traits, .type = Option::Type::kSwitch};
}

Option integer_option(std::string name, std::string help, Option::Range range, unsigned traits) {
  return {.name = std::move(name),
          .help = std::move(help),
          .traits = traits,
          .range = range,
          .type = Option::Type::kInteger};
}

std::function<std::vector<std::string>()> one_of(std::vector<std::string> choices) {
  return [names = std::move(choices)] { return names; };
}

OptionTable grouped(const std::string& group, OptionTable rows) {
  for (Option& row : rows) row.group = row.group.empty() ? group : row.group;
  return rows;
}

OptionTable joined(std::initializer_list<OptionTable> tables) {
  OptionTable all;
  for (const OptionTable& table : tables) {
    for (const Option& row : table) {
      if (find_option(all, row.name) == nullptr) all.push_back(row);
    }
  }
  return all;
}

OptionTable having(OptionTable table, unsigned any_of) {
  std::erase_if(table, [any_of](const Option& row) { return !row.has(any_of); });
  return table;
}

const Option* find_option(const OptionTable& table, std::string_view name) {
  const auto found =
      std::find_if(table.begin(), table.end(), [name](const Option& row) { return row.name == name; });
  return found == table.end() ? nullptr : &*found;
}

Options checked_options(const OptionTable& table, const Options& options) {
  Options result;
  for (const auto& [given, text] : options) {
    std::string name = given;
    std::replace(name.begin(), name.end(), '-', '_');
    result[name] = find_named(table, "option", name).checked(text);
  }
  return result;
}

Options take_options(Options& options, const OptionTable& table) {
  Options taken;
  for (const Option& row : table) {
    for (const std::string& spelling : {row.name, flag_of(row.name).substr(2)}) {
      if (const auto entry = options.extract(spelling)) taken[row.name] = row.checked(entry.mapped());
    }
  }
  return taken;
}

std::string value_of(const Options& options, const std::string& name, const std::string& otherwise) {
  const auto found = options.find(name);
  return found == options.end() ? otherwise : found->second;
}

Options overlay(Options base, const Options& newer) {
  if (newer.contains("epochs") || newer.contains("steps")) {
    base.erase("epochs");
    base.erase("steps");
  }
  for (const auto& [name, value] : newer) base[name] = value;
  return base;
}

}  // namespace napgnn
