#include "nn/network.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "nn/plain_block.hpp"
#include "ops/pooling.hpp"

namespace napgnn {
namespace {

std::vector<std::unique_ptr<Block>> make_blocks(Parameters& parameters, const NetworkConfig& config) {
  const Aggregator& aggregator = checked_aggregator(config.aggregator, config.block);
  std::vector<std::unique_ptr<Block>> blocks;
  for (int64_t layer = 0; layer < config.layers; ++layer) {
    BlockConfig block = config.block;
    // Rows with no negative numbers would all be alike.
    if (block.plain && config.links && layer + 1 == config.layers) block.plain->activates = false;
    blocks.push_back(make_block(aggregator, parameters, concat("blocks.", layer, "."), block));
  }
  return blocks;
}

std::vector<Reducer> readout_reducers(const std::string& name) {
  return name.empty() ? std::vector<Reducer>() : find_named(readouts(), "readout", name).reducers;
}

}  // namespace

const std::vector<Readout>& readouts() {
  static const std::vector<Readout> table = {{"mean+sum", {Reducer::kMean, Reducer::kSum}},
                                             {"mean", {Reducer::kMean}},
                                             {"sum", {Reducer::kSum}},
                                             {"max", {Reducer::kMax}}};
  return table;
}

Network::Network(Backend& backend, const NetworkConfig& config, uint64_t seed)
    : config_(config),
      parameters_(backend, seed, config.init_scale),
      input_(parameters_, "input", config.node_inputs, config.block.dim, Section::kInput),
      blocks_(make_blocks(parameters_, config)),
      readout_(readout_reducers(config.readout)) {
  if (config.virtual_node) virtual_node_.emplace(parameters_, config.block.dim, config.layers);
  if (config.labels_edges)
    edge_decoder_.emplace(parameters_, config.block.dim, config.block.edge_inputs, config.block.directed);
  if (config.links) {
    link_decoder_ = std::make_unique<LinkDecoder>(parameters_, config.block.dim, *config.links);
    return;
  }
  int64_t width = config.block.dim * std::max<int64_t>(1, std::ssize(readout_));
  for (int layer = 1; config.mlp_head && layer <= 2; ++layer) {
    // With fewer units than outputs it would be a bottleneck.
    const int64_t units = std::max({config.block.dim >> layer, config.outputs, int64_t{8}});
    head_.emplace_back(parameters_, concat("head.hidden", layer), std::exchange(width, units), units);
  }
  head_.emplace_back(parameters_, "head", width, config.outputs, Section::kHead);
}

Tensor Network::head(const Tensor& x, const std::optional<PairBatch>& pairs) const {
  if (link_decoder_) return link_decoder_->rows(x);
  Tensor rows = edge_decoder_ && pairs ? (*edge_decoder_)(x, *pairs) : x;
  for (size_t i = 0; i + 1 < head_.size(); ++i)
    rows = chain_rows(rows, {head_[i].then({.activation = Activation::kRelu})});
  return head_.back()(rows);
}

Tensor Network::forward(const GraphBatch& batch, DropoutSource dropout) const {
  Pass pass = {dropout};
  return forward(batch, pass);
}

Tensor Network::forward(const GraphBatch& batch, Pass& pass) const {
  const Tensor nodes = node_embeddings(batch, pass);
  return head(readout_.empty() ? nodes : graph_embeddings(nodes, batch), batch.pairs);
}

Tensor Network::encode(const Inputs& nodes, Pass& pass) const {
  Inputs kept = nodes;
  if (pass.input_dropout > 0 && nodes.numbers) {
    Dropout dropout = pass.dropout.next();
    dropout.rate = pass.input_dropout;
    if (nodes.nonzeros) dropout.row_names = nullptr;  // Its rows are not nodes.
    kept.numbers = transform_rows(nodes.numbers, {.dropout = dropout});
  }
  const Tensor x = input_(kept);
  const Dropout dropout = pass.dropout.next();
  return dropout.rate > 0 ? transform_rows(x, {.dropout = dropout}) : x;
}

Tensor Network::node_embeddings(const GraphBatch& batch, Pass& pass) const {
  Tensor x = encode(batch.nodes, pass);
  // Nothing reads the other rows of the last block, so it leaves them out if it can.
  const bool skips_rows = config_.first_nodes_only && !blocks_.empty() &&
                          checked_aggregator(config_.aggregator, config_.block).has_complete_form;
  std::optional<VirtualNode::State> shared;
  if (virtual_node_) shared = virtual_node_->start(batch);
  for (const auto& block : blocks_) {
    if (virtual_node_ && shared) x = virtual_node_->exchange(x, &block - blocks_.data(), *shared);
    pass.receivers = skips_rows && block == blocks_.back() ? Receivers::kFirst : Receivers::kAll;
    x = block->forward(x, batch, pass);
  }
  return config_.first_nodes_only && !skips_rows ? first_rows(*batch.complete, x) : x;
}

Tensor Network::graph_embeddings(const Tensor& x, const GraphBatch& batch) const {
  if (!batch.membership) fail("Network", "a readout needs to know each node's graph");
  if (readout_.empty()) return segment_pool(*batch.membership, Reducer::kMean, x);
  Tensor summary;
  for (const Reducer reducer : readout_) {
    const Tensor weights =
        reducer == Reducer::kSum ? Tensor::filled(x.backend(), x.rows(), 1, config_.sum_scale) : Tensor();
    const Tensor part = segment_pool(*batch.membership, reducer, x, weights);
    summary = summary ? concat_columns(summary, part) : part;
  }
  return summary;
}

}  // namespace napgnn
