#include "results.hpp"

#include <fmt/core.h>

#include <cmath>

#include "terminal.hpp"

namespace napgnn::cli {
namespace {

std::string shown(const std::string& text) { return printable(text); }
std::string shown(int64_t number) { return std::to_string(number); }
std::string shown(double number) { return std::isnan(number) ? "undefined" : fmt::format("{:.4f}", number); }

/// A line for each row, with its names, since rows may differ in those.
std::string shown(const ResultTable& table) {
  std::string text = table.empty() ? "none" : "";
  for (const ResultRow& row : table) {
    if (&row != table.data()) text += fmt::format("\n{:<12}", "");
    for (const auto& cell : row) {
      text += (&cell == row.data() ? "" : "  ") + cell.first + " ";
      text += std::visit([](const auto& value) { return shown(value); }, cell.second);
    }
  }
  return text;
}

}  // namespace

void print_results(const Results& results, bool json) {
  if (json) return fmt::print("{}\n", json_text(results));
  for (const auto& [name, value] : results)
    fmt::print("{:<12}{}\n", name + " ", std::visit([](const auto& one) { return shown(one); }, value));
}

}  // namespace napgnn::cli
