#pragma once

// The two algorithms that SALSA-CLRS adds. They run on a connected graph of at least two nodes, with the edge
// list of a sparse sample, whose trace the caller has started.

#include "datasets/generators/clrs/recorder.hpp"
#include "datasets/generators/clrs/sampler.hpp"

namespace napgnn::salsa {

/// Luby's maximal independent set.
void fast_mis(clrs::Recorder& trace, const clrs::Adjacency& graph, clrs::Sampler& draw);

/// The greatest hop distance from the source: a flood goes out, and its echo comes back along the same edges.
/// An echo cannot return along a one-way edge, so with `followed` there is only the first frame, and the
/// answer is counted on that graph, over the nodes that can be reached.
void eccentricity(Trace& trace, const clrs::Adjacency& graph, int source, const clrs::Adjacency* followed);

}  // namespace napgnn::salsa
