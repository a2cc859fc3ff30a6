#pragma once

#include "core/probe.hpp"

namespace napgnn::clrs {

/// Keeps only a dense sample's cells on its graph: both directions of the edges of the input `adj`, and the
/// loops. A sparse sample stays as it is. Throws UsageError, starting with `where`, if there is no graph, or
/// if a pointer leaves it.
void make_sparse(std::string_view where, const std::vector<Probe>& probes, Sample& sample);

}  // namespace napgnn::clrs
