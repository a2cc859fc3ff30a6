#pragma once

#include "datasets/load/settings.hpp"
#include "napgnn/files.hpp"

namespace napgnn {

/// Takes those of reading data out of `options`. Dashes in the names of all become underscores.
DataSettings take_data_settings(Options& options);

}  // namespace napgnn
