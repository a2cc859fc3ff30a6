#pragma once

#include "models/graph/encoding.hpp"
#include "napgnn/dataset.hpp"
#include "train/loop.hpp"

namespace napgnn::test {

/// Rings of 4 to 7 nodes, with the number `x` and the category `colour` on nodes and `length` on edges. A
/// node's label follows its two neighbours' x, so it takes message passing; a graph's follows its nodes' mean
/// x.
Dataset ring_graphs(int64_t count, Level level, Answer answer, uint64_t seed = 1);

/// One graph of two cliques with a few edges missing. They have a `relation` of two types, and a label
/// `long`.
Dataset two_cliques(bool for_links);

inline void ignore_note(const std::string& /*note*/) {}

/// A small, quick model under `settings`, trained on the CPU, and saved if there is a folder.
RunResult train_small(const Dataset& data, const Options& settings, const std::string& folder = "",
                      RunFolder::Mode mode = RunFolder::Mode::kNew, int64_t stop_at_step = -1);

}  // namespace napgnn::test
