#pragma once

#include <functional>
#include <memory>

#include "nn/layers.hpp"

namespace napgnn {

/// What a bare layer is given, in place of the paper's block.
struct PlainParts {
  enum class Norm { kNone, kLayer, kBatch };
  enum class Skip { kNone, kIdentity, kLearned };
  static constexpr std::string_view kNormNames[] = {"none", "layer", "batch"};
  static constexpr std::string_view kSkipNames[] = {"none", "identity", "learned"};

  Norm norm = Norm::kNone;
  Skip skip = Skip::kNone;
  bool activates = true;  ///< If not, it has no ReLU.
};

struct BlockConfig {
  int64_t dim = 64;
  int64_t heads = 4;
  float epsilon = 1e-6F;  ///< NAP's.
  float bias_init = 0;    ///< NAP's.
  InputWidths edge_inputs;
  float mean_log_degree = 1;  ///< PNA's: the mean of log(degree + 1) over the training graphs.
  bool global = false;        ///< Adds NAP over each whole graph, beside the local aggregation.
  /// The input is sequences. Aggregators with a complete form use it, and the paper's sequence recipe
  /// applies: the tanh GELU, a LayerNorm epsilon of 1e-3, and for NON scaled logits and no norm1.
  bool sequences = false;
  /// The graph holds each edge and its reverse, told apart by the edge inputs and by GraphBatch::edge_signs.
  bool directed = false;
  std::optional<PlainParts> plain;
};

/// The state of one forward pass.
struct Pass {
  DropoutSource dropout;
  Tensor penalty;  ///< [1, 1] or absent: what the layers add to the training loss.
  /// If set, each attention layer on stored edges appends its weights, [edges, heads].
  std::vector<std::vector<float>>* attention = nullptr;
  /// kFirst is only set for an aggregator with has_complete_form.
  Receivers receivers = Receivers::kAll;
  float input_dropout = 0;  ///< The share of the nodes' input numbers that is dropped.

  Tensor with_penalty(const Tensor& loss) const { return penalty ? add(loss, penalty) : loss; }
};

/// One round of message passing, or a part of one: [senders, dim] to [receivers, dim].
class Block {
 public:
  virtual ~Block() = default;
  virtual Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const = 0;

  /// forward(), and then `steps`, which a layer that ends in a product can take in the same pass.
  virtual Tensor forward_then(const Tensor& x, const GraphBatch& batch, Pass& pass,
                              const RowSteps& steps) const {
    return transform_rows(forward(x, batch, pass), steps);
  }
};

/// The receivers' rows of x.
Tensor own_rows(const Tensor& x, const GraphBatch& batch);

/// The edges' inputs through a layer's own map of them, with their weights and types.
EdgeData edge_data(const InputLinear& map, const GraphBatch& batch);

/// For each sender, the number of its incoming edges in the whole graph: [senders, 1].
Tensor whole_degrees(const GraphBatch& batch);

/// A sum or a mean of x[sender] + features[edge] cannot tell which row came with which edge, so it loses the
/// direction. In a directed model this adds the same pool weighted by the edges' signs, through a matrix of
/// its own, PREFIXsigned.weight. In other models it does nothing.
class SignedPool {
 public:
  SignedPool(Parameters& parameters, const std::string& prefix, const BlockConfig& config, Reducer reducer);

  /// Not for the maximum or the minimum: which sender wins already depends on the edges' inputs.
  static bool is_needed(const BlockConfig& config, Reducer reducer);

  Tensor add_to(const Tensor& sum, const Tensor& x, const GraphBatch& batch, EdgeData edges = {}) const;

 private:
  Reducer reducer_;
  Tensor weight_;
};

/// Reduces weight * (x[sender] + the projected edge inputs) over each receiver's edges, plus a SignedPool.
class Pooling {
 public:
  Pooling(Parameters& parameters, const std::string& prefix, const BlockConfig& config, Reducer reducer);

  Tensor operator()(const Tensor& x, const GraphBatch& batch) const;

 private:
  Reducer reducer_;
  InputLinear edge_;
  SignedPool signed_;
};

/// The names of the parameters start with `prefix`.
using MakeBlock =
    std::function<std::unique_ptr<Block>(Parameters&, const std::string& prefix, const BlockConfig&)>;

/// What --aggregator names.
struct Aggregator {
  std::string name;
  bool has_heads = false;
  MakeBlock make_block;            ///< The paper's.
  bool has_complete_form = false;  ///< On sequences it reads GraphBatch::complete, and needs no edges.
  /// The power of the degree with which its result grows: 1 for a sum, and 0 for a mean. A sample of k of n
  /// edges is weighted by n / k to this power.
  float growth = 0;
  bool takes_edge_inputs = true;
  // What it keeps for the backward pass. Edge inputs cost any aggregator [edges, width] more.
  bool holds_edge_rows = false;     ///< Tensors of [edges, width].
  bool holds_edge_weights = false;  ///< Tensors of [edges, heads].
  /// The layer of a plain block, which has at least one linear map. Null if the aggregator names a whole
  /// block.
  MakeBlock make_layer;
  bool reads_edges = true;
};

/// Follows a layer that has no weights of its own with a linear map, PREFIXmix.
MakeBlock with_linear_map(MakeBlock make_layer);

/// For a class that is constructed from MakeBlock's arguments.
template <class Layer>
MakeBlock maker_of() {
  return [](Parameters& parameters, const std::string& prefix, const BlockConfig& config) {
    return std::make_unique<Layer>(parameters, prefix, config);
  };
}

}  // namespace napgnn
