#pragma once

// A user's edges, as an algorithm follows them.

#include "core/fail.hpp"
#include "datasets/generators/clrs/sampler.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {

enum class Weights { kNone, kPositive, kNotNegative, kNotZero };

/// With the file's own weights. Of parallel edges the lightest stays. Throws Error for a weight that is not
/// finite or not of that kind, and for a cycle where the shape forbids it.
clrs::Adjacency edges_of(const Dataset& data, clrs::GraphShape shape, Weights weights, const Notify& notify);

int64_t count_one_way(const clrs::Adjacency& graph);

}  // namespace napgnn
