#pragma once

#include <functional>
#include <string>
#include <vector>

#include "datasets/generators/clrs/generator.hpp"

namespace napgnn::test {

/// A sample, read by the names of its probes.
struct Probed {
  const std::vector<float>& operator[](const std::string& name) const {
    return sample.values.at(find_probe(probes, name));
  }
  int index(const std::string& name, int64_t cell = 0) const {
    return static_cast<int>((*this)[name].at(cell));
  }

  /// A's value, or 1 on the edge list of an unweighted sparse sample; 0 for no edge.
  double weight(int from, int to) const;

  const std::vector<Probe>& probes;
  const Sample& sample;
  int n = static_cast<int>(sample.num_nodes);
};

/// Of "clrs:bfs" or "salsa:bfs".
clrs::Generator generator_of(const std::string& dataset, clrs::GeneratorOptions options = {});

/// Calls `check` on seeded samples of many sizes, from the least up, with thin and thick graphs of every
/// family.
void for_samples(const std::string& dataset, const std::function<void(const Probed&)>& check);

}  // namespace napgnn::test
