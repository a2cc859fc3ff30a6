#pragma once

// Files that are no data set of a known format, recognised so that none is taken for an edge list.

#include "datasets/io/input.hpp"

namespace napgnn {

/// Whether it is a model file, or the folder of a run that holds no data beside it.
bool is_model(const Input& input);

/// Throws, with what to do, if the input is a model, a sweep, or in another program's format.
void refuse_foreign(const Input& input);

}  // namespace napgnn
