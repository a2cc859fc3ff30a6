#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace napgnn {

// Named values, in order. NaN is a value that does not exist.

using ResultRow = std::vector<std::pair<std::string, std::variant<std::string, int64_t, double>>>;
using ResultTable = std::vector<ResultRow>;
using Results = std::vector<std::pair<std::string, std::variant<std::string, int64_t, double, ResultTable>>>;

/// One JSON object, on one line.
std::string json_text(const Results& results);

}  // namespace napgnn
