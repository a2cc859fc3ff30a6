#include "generators/samples.hpp"

#include "datasets/generators/catalogue.hpp"
#include "support/catch.hpp"

namespace napgnn::test {

double Probed::weight(int from, int to) const {
  const int64_t entry = sample.entry(from, to);
  if (entry < 0) return 0;
  return find_probe(probes, "A") < 0 ? 1 : (*this)["A"][entry];
}

clrs::Generator generator_of(const std::string& dataset, clrs::GeneratorOptions options) {
  return {recipe_named(parse_generator_name(dataset).value_or(GeneratorName())), std::move(options)};
}

void for_samples(const std::string& dataset, const std::function<void(const Probed&)>& check) {
  const int least = generator_of(dataset).recipe().min_size;
  int family = 0;
  for (const int size : {least, least + 1, 5, 8, 9, 10, 11, 17, 18, 30}) {
    clrs::SamplerOptions sampler = {.edge_probabilities = {0.1, 0.3, 0.5, 0.9}};
    sampler.family = static_cast<clrs::GraphFamily>(size > 8 ? family++ % 3 : size % 2 * 2);
    sampler.longest_pattern = size > 16 ? 8 : 0;
    const Samples set =
        generator_of(dataset, {{size}, sampler}).batch(/*seed=*/11, /*step=*/size, /*count=*/8);
    for (size_t i = 0; i < set.samples.size(); ++i) {
      CAPTURE(dataset, size, i);
      check_sample(dataset, set.probes, set.samples[i]);
      check({set.probes, set.samples[i]});
    }
  }
}

}  // namespace napgnn::test
