#pragma once

#include "core/fail.hpp"

namespace napgnn {

/// For a caller who may have given none.
inline Notify or_silence(const Notify& notify) {
  return notify ? notify : Notify([](const std::string& /*note*/) {});
}

}  // namespace napgnn
