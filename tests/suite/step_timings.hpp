#pragma once

#include <filesystem>
#include <ostream>

#include "suite/graphs.hpp"

namespace napgnn::test {

/// Times training steps of the paper's model with `nap` and `sum`, in each precision that the back end has,
/// and again on `replaying`, which launches them as CUDA graphs. Leaves a folder for each aggregator in
/// `folder`, with what pyg_steps.py needs to take the same steps.
void time_steps(Backend& backend, Backend& replaying, const EdgeList& edges, int64_t width, double seconds,
                const std::filesystem::path& folder, std::ostream& report);

}  // namespace napgnn::test
