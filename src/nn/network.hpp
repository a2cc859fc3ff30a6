#pragma once

#include "nn/aggregators.hpp"
#include "nn/decoders.hpp"
#include "nn/virtual_node.hpp"

namespace napgnn {

/// How the nodes of a graph become one row: the results of `reducers`, side by side.
struct Readout {
  std::string name;
  std::vector<Reducer> reducers;
};

const std::vector<Readout>& readouts();

struct NetworkConfig {
  std::string aggregator = "nap";
  BlockConfig block;
  int64_t layers = 3;
  InputWidths node_inputs;
  std::string readout;  ///< Empty for a row a node.
  /// A sum readout is multiplied by this. One over the usual number of nodes puts it on the scale of the
  /// mean; unscaled, the head's first updates swing the logits by as many times more.
  float sum_scale = 1;
  int64_t outputs = 1;
  float init_scale = 0;           ///< See Parameters.
  bool first_nodes_only = false;  ///< For sequences: a row a graph, from its first node.
  bool virtual_node = false;
  bool mlp_head =
      false;  ///< Two hidden layers, of a half and a quarter of the width, come before the outputs.
  bool labels_edges = false;
  std::optional<LinkConfig> links;  ///< The outputs are then the rows of the nodes, for link_decoder().

  /// Whether a node's output may depend on any node of its graph.
  bool needs_whole_graphs() const { return block.global || virtual_node; }
};

/// A linear input layer, the blocks, a readout for graphs or a decoder for edges, and a head.
class Network {
 public:
  Network(Backend& backend, const NetworkConfig& config, uint64_t seed);

  /// [nodes, graphs or edges, outputs]
  Tensor forward(const GraphBatch& batch, Pass& pass) const;
  /// The same, with no use for a penalty or the attention weights.
  Tensor forward(const GraphBatch& batch, DropoutSource dropout = {}) const;

  // The stages of forward().

  /// The input layer: [nodes, dim].
  Tensor encode(const Inputs& nodes, Pass& pass) const;
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  /// The input layer and the blocks.
  Tensor node_embeddings(const GraphBatch& batch, Pass& pass) const;
  /// The readout of the nodes' embeddings, or their mean if there is none.
  Tensor graph_embeddings(const Tensor& x, const GraphBatch& batch) const;
  /// With `pairs`, x is the nodes' embeddings, and the result has a row for each pair.
  Tensor head(const Tensor& x, const std::optional<PairBatch>& pairs = {}) const;
  /// Only with NetworkConfig::links.
  const LinkDecoder& link_decoder() const { return *link_decoder_; }

  const NetworkConfig& config() const { return config_; }
  const Parameters& parameters() const { return parameters_; }

 private:
  NetworkConfig config_;
  Parameters parameters_;
  InputLinear input_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Reducer> readout_;
  std::optional<VirtualNode> virtual_node_;
  std::optional<EdgeDecoder> edge_decoder_;
  std::unique_ptr<LinkDecoder> link_decoder_;
  std::vector<Linear> head_;
};

}  // namespace napgnn
