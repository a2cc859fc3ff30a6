#pragma once

// NVIDIA's own ways to a sum, as SumPeer::prepare. The back end is a CUDA one.

#include "suite/gpu_timings.hpp"

namespace napgnn::test {

/// cusparseSpMM with a matrix of ones, by each of its algorithms for CSR that accepts the layout.
std::vector<Work> prepare_sparse_sum(Backend& backend, const Csr& csr, ConstView in, View out);

/// Throws an Error if cuSPARSE, or a function of it that is used, is missing. Needs no GPU.
void load_cusparse();

/// cub::DeviceSegmentedReduce::Sum
std::vector<Work> prepare_segmented_sum(Backend& backend, const Csr& csr, ConstView in, View out);

}  // namespace napgnn::test
