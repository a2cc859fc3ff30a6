#include "results.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "terminal.hpp"

namespace napgnn::cli {
namespace {

using Value = nlohmann::ordered_json;

constexpr size_t kNameWidth = 12;

std::string shown(const Value& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "undefined";
  if (value.is_number_float()) return fmt::format("{:.4f}", value.get<double>());
  if (value.is_primitive()) return value.dump();
  std::string text;
  for (const auto& cell : value.items())
    text += (text.empty() ? "" : "  ") + (value.is_object() ? cell.key() + " " : "") + shown(cell.value());
  return text;
}

std::vector<std::string> metric_lines(const Value& metrics) {
  constexpr size_t kMostClassesShown = 12;
  std::vector<std::string> lines;
  for (const auto& one : metrics.items()) {
    if (one.value().is_primitive()) lines.push_back(fmt::format("{:<19}{}", one.key(), shown(one.value())));
  }
  const Value classes = metrics.value("classes", Value::array());
  if (classes.empty() || classes.size() > kMostClassesShown) return lines;
  std::string header = fmt::format("{:<19}", "true \\ predicted");
  for (const Value& name : classes) header += fmt::format("{:>7} ", shown(name));
  lines.push_back(header);
  for (size_t row = 0; row < classes.size(); ++row) {
    std::string& line = lines.emplace_back(fmt::format("{:<18} ", shown(classes[row])));
    for (size_t c = 0; c < classes.size(); ++c)
      line += fmt::format("{:>{}} ", shown(metrics["confusion_matrix"][row][c]),
                          std::max<size_t>(7, shown(classes[c]).size()));
  }
  return lines;
}

void print_value(FILE* stream, const std::string& name, const Value& value) {
  std::vector<std::string> lines;
  if (name == "metrics") {
    if (value.size() == 1) return;  // It repeats the test score.
    lines = metric_lines(value);
  } else if (value.is_array()) {
    for (const Value& row : value) lines.push_back(shown(row));
    if (lines.empty()) lines.emplace_back("none");
  } else {
    lines.push_back(shown(value));
  }
  for (const std::string& line : lines)
    fmt::print(stream, "{:<{}}{}\n", &line == lines.data() ? name + " " : "", kNameWidth, printable(line));
}

}  // namespace

void print_outcome(const Outcome& outcome, bool json) {
  if (outcome.json.empty()) return;
  FILE* const stream = outcome.took_standard_output ? stderr : stdout;
  if (json) return fmt::print(stream, "{}\n", outcome.json);
  if (outcome.lines) {
    for (const std::string& line : *outcome.lines) fmt::print(stream, "{}\n", printable(line));
    return;
  }
  const Value results = Value::parse(outcome.json);
  for (const auto& entry : results.items()) print_value(stream, entry.key(), entry.value());
}

void print_plan(const PlanTable& plan) {
  for (const PlanRow& row : plan)
    fmt::print(stderr, "{:<{}} {}\n", row.topic, kNameWidth, printable(row.text));
}

}  // namespace napgnn::cli
