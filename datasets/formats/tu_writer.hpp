#pragma once

#include "datasets/formats/format.hpp"

namespace napgnn::formats::tu {

/// Writes a folder, whose files take their NAME from it.
void write_tu(const Dataset& data, const Destination& destination, const Notify& notify);

}  // namespace napgnn::formats::tu
