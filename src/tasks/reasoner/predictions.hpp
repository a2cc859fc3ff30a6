#pragma once

#include <optional>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "napgnn/dataset.hpp"
#include "reasoning/reasoner.hpp"
#include "train/results.hpp"

namespace napgnn {

struct ReasoningRequest {
  std::optional<std::string> algorithm;  ///< Needed if the model knows several.
  std::optional<std::string> source;
  std::optional<int64_t> max_steps;
};

/// Runs a reasoner on a user's graph until its hints settle, and writes CSV with the user's node names: to
/// `out` a row for each node, pair or graph, and to `hints` (if present) a row for each step, hint and cell.
Results write_reasoning(const reasoning::Reasoner& model, const Dataset& data,
                        const ReasoningRequest& request, AtomicFile& out, AtomicFile* hints,
                        const Notify& notify);

}  // namespace napgnn
