#pragma once

// Tables that come as an Arrow C stream: https://arrow.apache.org/docs/format/CStreamInterface.html

#include <set>
#include <string>

#include "datasets/io/text.hpp"

namespace napgnn {

struct ArrowTable {
  TextFile file;  ///< Of Origin::kFrame.
  std::set<std::string> text_columns;
};

/// Reads an ArrowArrayStream to its end; the caller releases it. Throws if a column's type is neither
/// numbers, text, dates nor lists of those.
ArrowTable table_of_stream(void* stream, const std::string& place);

}  // namespace napgnn
