#pragma once

#include "core/options.hpp"
#include "datasets/formats/common/read_options.hpp"

namespace napgnn {

/// What a user can choose about graph data. Each has the trait kOfData.
const OptionTable& data_options();

/// Moves those out of `options`, checked, and without switches that are off.
Options take_data_options(Options& options);

int plan_version_of(const Options& options);

/// The choices that concern reading. Throws a UsageError for any that is malformed, or that excludes another.
ReadOptions read_options(const Options& options);

}  // namespace napgnn
