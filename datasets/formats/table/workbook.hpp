#pragma once

// Excel's .xlsx workbooks.

#include "datasets/io/input.hpp"

namespace napgnn {

bool is_workbook(const Input& input);

/// Each sheet that is visible and not empty, or each that `wanted` names, as a table under its own name. A
/// cell is as a CSV file would have it, with dates as ISO 8601 spells them.
std::map<std::string, TextFile> read_sheets(const Input& input, const std::vector<std::string>& wanted = {});

}  // namespace napgnn
