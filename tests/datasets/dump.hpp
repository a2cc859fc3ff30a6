#pragma once

#include <string>

#include "napgnn/dataset.hpp"

namespace napgnn::test {

/// "x feature 2: 0.5 -1 ..." for numbers of width 2, and "y label {a|b}: 0 1 -1 ..." for categories.
std::string dump(const Column& column);

/// "0>1 2>2 ..."
std::string dump_edges(const Dataset& data);

/// Everything but the source, a line a part, so that a test can state a whole data set and show a difference.
std::string dump(const Dataset& data);

}  // namespace napgnn::test
