#pragma once

#include <optional>

#include "models/reasoner/graph_edges.hpp"
#include "reasoning/model.hpp"

namespace napgnn {

/// The graph and the source on which an answer is judged, with the file's own weights.
struct Judged {
  clrs::Adjacency graph;
  int source = -1;
};

struct GraphProblem {
  reasoning::Problem problem;
  /// For an algorithm of the benchmarks. The sample then has the first frame of the hints, and the true
  /// outputs.
  std::optional<Judged> judged;
};

/// A user's one graph as an algorithm's input, with a note for each change that this takes. `source` must be
/// given exactly if the algorithm has one.
///
/// The inputs of a user's own algorithm come from the columns of their names. Failing that, an edge scalar is
/// the weights, an edge mask the edges, and a mask_one the source.
GraphProblem problem_on_graph(const reasoning::Signature& algorithm, const reasoning::Config& config,
                              const Dataset& data, std::optional<int64_t> source, const Notify& notify);

/// A dense sample in which `pos` rises from 0, pointers of nodes point to themselves, and the rest is 0.
/// Throws a UsageError if it would not fit in memory.
Sample blank_sample(const std::vector<Probe>& probes, int64_t num_nodes);

}  // namespace napgnn
