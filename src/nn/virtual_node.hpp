#pragma once

#include "nn/blocks.hpp"

namespace napgnn {

/// A row for each graph that hears all its nodes and speaks to them before each block, as in OGB's examples.
/// It has LayerNorms where those have BatchNorms, which would erase it when a batch is one graph.
class VirtualNode {
 public:
  VirtualNode(Parameters& parameters, int64_t dim, int64_t layers);

  /// That of one forward pass.
  struct State {
    Graph to_nodes, to_graphs;
    Tensor rows;
  };
  State start(const GraphBatch& batch) const;

  /// The input of block number `layer`.
  Tensor exchange(const Tensor& x, size_t layer, State& state) const;

 private:
  struct Update {
    Linear first;
    LayerNorm norm1;
    Linear second;
    LayerNorm norm2;
  };

  Tensor start_;
  std::vector<Update> updates_;  ///< Nothing would read one after the last block.
};

}  // namespace napgnn
