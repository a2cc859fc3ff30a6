#pragma once

#include "core/options.hpp"

namespace napgnn {

struct GeneratedArray {
  std::string name;
  std::vector<int64_t> shape;
  std::variant<std::vector<float>, std::vector<int32_t>, std::vector<int64_t>> values;
};

/// The arrays that the command `generate` would write for an algorithm, with the same options.
std::vector<GeneratedArray> generate_arrays(const std::string& dataset, const Options& options);

}  // namespace napgnn
