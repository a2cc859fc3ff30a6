#include "core/fail.hpp"
#include "datasets/generators/clrs/generator.hpp"

namespace napgnn {

Samples record(const Algorithm& algorithm, const std::vector<int>& sizes, int64_t count, uint64_t seed) {
  if (count < 1) fail_usage(algorithm.name, ": the number of samples is ", count, "; expected at least 1");
  const clrs::Generator generator(clrs::recipe_of(algorithm), {.sizes = sizes});
  Samples set = generator.batch(seed, 0, 1);
  for (int64_t i = 1; i < count; ++i)
    set.samples.push_back(std::move(generator.batch(seed, i, 1).samples.front()));
  return set;
}

}  // namespace napgnn
