#pragma once

#include <future>

#include "models/graph/neighborhoods.hpp"
#include "nn/network.hpp"

namespace napgnn {

/// Some nodes with their sampled neighbourhoods, on the device.
struct SampledBatch {
  std::vector<int64_t> nodes;  ///< All that it reads, those that it answers for first.
  Inputs inputs;
  std::vector<GraphBatch> parts;  ///< One for each block.

  /// A row for each node that it answers for.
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

  /// Has another thread draw the batch, and read its features, for the call of batch() that asks for `step`.
  void prefetch(int64_t step, std::span<const int64_t> targets);

 private:
  struct Drawn {
    int64_t step;
    std::vector<int64_t> nodes;
    HostInputs inputs;
    std::vector<GraphPart> parts;
  };

  Drawn draw(int64_t step, std::vector<int64_t> nodes);

  const EncodedGraphs& graphs_;
  Neighborhoods neighborhoods_;
  int64_t layers_;
  Sampling sampling_;
  std::future<Drawn> next_;  ///< Last, so that its thread ends before the rest goes.
};

}  // namespace napgnn
