#pragma once

#include "datasets/formats/common/attributes.hpp"
#include "datasets/io/text.hpp"

namespace napgnn {

/// Reads what Python prints for a dictionary, as NetworkX ends each line of an edge list. `position` is that
/// of the line.
void read_python_dictionary(std::string_view text, const TextFile& file, size_t position,
                            Attributes& attributes, int64_t row);

}  // namespace napgnn
