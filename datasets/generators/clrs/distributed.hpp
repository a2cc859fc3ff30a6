#pragma once

// The two algorithms that SALSA-CLRS adds. They run on a connected graph of at least two nodes, with the edge
// list of a sparse sample, whose trace the caller has started.

#include "datasets/generators/clrs/recorder.hpp"

namespace napgnn::salsa {

/// Luby's maximal independent set.
void fast_mis(clrs::Recorder& trace, const clrs::Adjacency& graph, Draws& random);

/// The greatest hop distance from the source: a flood goes out, and its echo comes back along the same edges.
void eccentricity(Trace& trace, const clrs::Adjacency& graph, int source);

}  // namespace napgnn::salsa
