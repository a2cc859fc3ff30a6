#pragma once

#include "core/view.hpp"

namespace napgnn::cpu {

/// out = op(a) b, or out += op(a) b, on one thread. For matrices so small that packing one would be most
/// of the time.
using SmallProduct = void (*)(ConstView a, bool transpose_a, ConstView b, bool accumulate, View out);

SmallProduct best_small_product();

}  // namespace napgnn::cpu
