#pragma once

#include <cstdint>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// The labelled nodes or graphs in an order that depends on the seed and their ids, and in plan version 1 on
/// their order instead. Throws if nothing is labelled.
std::vector<int64_t> shuffled_labelled_rows(const Dataset& data, uint64_t seed, int plan_version);

/// A seeded 60/20/20 split of those. The test part is drawn without a look at any label, so no test label can
/// change what trains; the rest is divided class by class. With three labels or more no part is empty.
Split random_split(const Dataset& data, uint64_t seed);

/// The same shares with all three parts divided class by class, as benchmarks have it. Every class keeps a
/// member for training, unless that would leave validation or test empty.
Split stratified_split(const Dataset& data, uint64_t seed, int plan_version);

}  // namespace napgnn
