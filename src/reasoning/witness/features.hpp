#pragma once

#include "reasoning/witness/reading.hpp"

namespace napgnn::reasoning {

/// What a witness model is given of a batch's inputs, row-major. Their order is part of the model format.
struct Features {
  int64_t pair_width = 0, node_width = 0;
  std::vector<float> pairs, nodes;
};

/// The samples are dense, and of one size.
Features features_of(const std::vector<Probe>& probes, const Reading& reading,
                     std::span<const Sample> samples);

/// Only the widths.
Features feature_widths(const std::vector<Probe>& probes, const Reading& reading);

}  // namespace napgnn::reasoning
