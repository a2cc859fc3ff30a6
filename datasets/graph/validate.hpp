#pragma once

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Throws an Error that names `data.source`, the place and the cause, unless `data` keeps every promise of
/// Dataset, Column and Split, has a node, and holds no infinite number.
void validate(const Dataset& data);

}  // namespace napgnn
