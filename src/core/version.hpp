#pragma once

#include <cstdint>
#include <string_view>

#include "core/fail.hpp"

namespace napgnn {

/// Throws unless 1 <= found <= newest. `where` is the file, and `what` is what has the version: "the model".
inline void check_format_version(std::string_view where, std::string_view what, int64_t found,
                                 int64_t newest) {
  if (found < 1) fail(where, what, " has version ", found, ", which no napgnn wrote");
  if (found > newest) {
    fail(where, what, " has version ", found, ", and this napgnn reads ",
         newest == 1 ? "version " : "versions up to ", newest, "; use a newer napgnn");
  }
}

}  // namespace napgnn
