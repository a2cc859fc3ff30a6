#pragma once

#include <deque>
#include <future>

#include "models/graph/neighborhoods.hpp"
#include "nn/network.hpp"

namespace napgnn {

/// Some nodes with their sampled neighbourhoods, on the device.
struct SampledBatch {
  std::vector<int64_t> nodes;  ///< All that it reads, those that it answers for first.
  Inputs inputs;
  std::vector<GraphBatch> parts;   ///< One for each block.
  std::optional<PairBatch> pairs;  ///< Labelled edges among the nodes that it answers for.

  /// A row for each of those nodes, or pairs.
  Tensor outputs(const Network& network, Pass& pass) const;
};

/// The whole graph, but with a last block that gives only the rows of `targets`. The loss needs no others.
SampledBatch whole_graph_for(Backend& backend, const EncodedGraphs& graphs, int64_t layers,
                             std::vector<int64_t> targets);

/// A node's neighbours depend on the seed, the step and the layer alone: not on the rest of its batch, nor on
/// the process that draws them.
class NeighborSampler {
 public:
  /// `graphs` must outlive it.
  NeighborSampler(const EncodedGraphs& graphs, const NetworkConfig& network, int64_t fanout, uint64_t seed);

  SampledBatch batch(Backend& backend, int64_t step, std::span<const int64_t> targets);

  /// For batch(), unless it prefetches.
  void hide(std::span<const int64_t> edges) { neighborhoods_.hide(edges); }

  /// Has a thread for each of the `count` steps after `step` draw its batch and read its features, unless one
  /// does already. targets_of(a step) gives that batch's nodes.
  void prefetch(int64_t step, int64_t count, const std::function<std::vector<int64_t>(int64_t)>& targets_of);

 private:
  struct Drawn {
    std::vector<int64_t> nodes;
    HostInputs inputs;
    std::vector<GraphPart> parts;
  };

  struct Worker {
    Neighborhoods neighborhoods;
    int64_t step = -1;
    std::future<Drawn> drawn;  ///< Last, so that its thread ends before the rest goes.
  };

  Drawn draw(Neighborhoods& neighborhoods, int64_t step, std::vector<int64_t> nodes) const;

  const EncodedGraphs& graphs_;
  Neighborhoods neighborhoods_;
  int64_t layers_;
  Sampling sampling_;
  std::deque<Worker> workers_;  ///< Last, for the same reason.
};

}  // namespace napgnn
