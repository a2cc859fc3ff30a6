// A message is weight * (the sender's row + the projected edge inputs), as everywhere. Where PyTorch
// Geometric has the layer, the formula is the one it uses.

#include "nn/message_layers.hpp"

#include <algorithm>

#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/loss.hpp"
#include "ops/pairs.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

Tensor as_column(Backend& backend, const std::vector<float>& values) {
  return {backend, std::ssize(values), 1, values};
}

/// A layer that reads the edges' inputs itself.
class MessageLayer : public Block {
 protected:
  MessageLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config, int64_t width)
      : edge_(parameters, prefix + "edge", config.edge_inputs, width, Section::kEdgeInput) {}

  EdgeData edge_data(const GraphBatch& batch) const { return napgnn::edge_data(edge_, batch); }

 private:
  InputLinear edge_;
};

class StdLayer final : public MessageLayer {
 public:
  StdLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : MessageLayer(parameters, prefix, config, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    const EdgeData edges = edge_data(batch);
    const Tensor means = pool(batch.graph, Reducer::kMean, x.detached(),
                              {edges.features.detached(), edges.weights, edges.types});
    return root_of_variance(pool_variance(batch.graph, x, edges, means));
  }
};

/// Variance-preserving aggregation (arXiv 2403.04747): the sum over the root of the degree.
class VpaLayer final : public Block {
 public:
  VpaLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : pooling_(parameters, prefix, config, Reducer::kSum) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    return scale_rows(pooling_(x, batch), inverse_roots(degree_column(batch.graph)));
  }

 private:
  Pooling pooling_;
};

/// Principal neighborhood aggregation (arXiv 2004.05718). Messages have half the width, or its twelve
/// results would take all the parameters of the block.
class PnaLayer final : public MessageLayer {
 public:
  PnaLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : MessageLayer(parameters, prefix, config, half(config)),
        usual_(config.mean_log_degree),
        pre_(parameters, prefix + "pre", config.dim, half(config)),
        post_(Linear(parameters, prefix + "post", 12 * half(config), config.dim).then({})) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    const Graph& graph = batch.graph;
    const Tensor rows = pre_(x);
    const EdgeData edges = edge_data(batch);
    const Tensor mean = pool(graph, Reducer::kMean, rows, edges);
    const Tensor four =
        join_columns({mean, pool(graph, Reducer::kMax, rows, edges), pool(graph, Reducer::kMin, rows, edges),
                      root_of_variance(pool_variance(graph, rows, edges, mean))});
    std::vector<float> amplified = batch.whole_degrees ? batch.whole_degrees->edges : degrees(graph);
    amplified.resize(graph.num_receivers());
    for (float& factor : amplified) factor = std::log1p(std::max(factor, 1.F)) / usual_;
    std::vector<float> attenuated = amplified;
    for (float& factor : attenuated) factor = 1 / factor;
    // A scaler commutes with the product, whose result is the narrower.
    const auto weight = [&](int64_t scaler) {
      return take_columns(post_.weight, scaler * four.cols(), four.cols());
    };
    const auto scaled = [&](int64_t scaler, const std::vector<float>& factors) {
      return scale_rows(linear(four, weight(scaler)), as_column(x.backend(), factors));
    };
    const Tensor first = scaled(1, amplified);
    const Tensor both = add(first, scaled(2, attenuated));
    return chain_rows(four, {{weight(0), post_.bias, {.residual = both}}});
  }

 private:
  static int64_t half(const BlockConfig& config) { return (config.dim + 1) / 2; }

  float usual_;
  Linear pre_;
  DenseStage post_;
};

/// GATv2 (arXiv 2105.14491). Edge features enter only the logits.
class GatV2Layer final : public MessageLayer {
 public:
  GatV2Layer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : MessageLayer(parameters, prefix, config, config.dim),
        sender_(parameters, prefix + "sender", config.dim, config.dim),
        receiver_(parameters, prefix + "receiver", config.dim, config.dim),
        direction_(parameters.matrix(prefix + "direction", 1, config.dim, config.dim / config.heads)),
        bias_(parameters.constant(prefix + "bias", config.dim, 0)),
        heads_(config.heads) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    const Tensor values = sender_(x);
    const EdgeData edges = edge_data(batch);
    const Tensor logits =
        pair_logits(batch.graph, receiver_(own_rows(x, batch)), values, edges, direction_, heads_);
    const AttentionOptions options = {
        .weighting = Weighting::kSoftmax,
        .heads = heads_,
        .logit_scale = 1,
        .weights_out = pass.attention ? &pass.attention->emplace_back() : nullptr};
    const Tensor sums = attention_with_logits(batch.graph, logits, values, options, edges.weights);
    return add(sums, affine(Tensor::filled(x.backend(), sums.rows(), 1, 1), bias_));
  }

 private:
  Linear sender_, receiver_;
  Tensor direction_, bias_;
  int64_t heads_;
};

/// The graph convolution of arXiv 1609.02907.
class GcnLayer final : public Block {
 public:
  GcnLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : pooling_(parameters, prefix, config, Reducer::kSum),
        mix_(parameters, prefix + "mix", config.dim, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    const Tensor factors =
        inverse_roots(batch.whole_degrees  ? as_column(x.backend(), batch.whole_degrees->weights)
                      : batch.edge_weights ? segment_pool(batch.graph, Reducer::kSum, batch.edge_weights)
                                           : degree_column(batch.graph));
    const Tensor sums = pooling_(scale_rows(x, factors), batch);
    return mix_(scale_rows(sums, own_rows(factors, batch)));
  }

 private:
  Pooling pooling_;
  Linear mix_;
};

/// GraphSAGE with the mean (arXiv 1706.02216).
class SageLayer final : public Block {
 public:
  SageLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : pooling_(parameters, prefix, config, Reducer::kMean),
        mix_(parameters, prefix + "mix", config.dim, config.dim),
        own_(parameters.matrix(prefix + "own.weight", config.dim, config.dim, config.dim)) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    const Tensor of_neighbors = mix_(pooling_(x, batch));
    return add(of_neighbors, linear(own_rows(x, batch), own_));
  }

 private:
  Pooling pooling_;
  Linear mix_;
  Tensor own_;
};

/// GIN-0 (arXiv 1810.00826).
class GinLayer final : public Block {
 public:
  GinLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : pooling_(parameters, prefix, config, Reducer::kSum),
        first_(parameters, prefix + "first", config.dim, config.dim),
        second_(parameters, prefix + "second", config.dim, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    const Tensor sums = pooling_(x, batch);
    return chain_rows(add(own_rows(x, batch), sums),
                      {first_.then({.activation = Activation::kRelu}), second_.then({})});
  }

 private:
  Pooling pooling_;
  Linear first_, second_;
};

/// It hears no neighbour. Its hidden width gives it as many weights as attention's three maps.
class MlpLayer final : public Block {
 public:
  MlpLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : first_(parameters, prefix + "first", config.dim, 3 * config.dim / 2),
        second_(parameters, prefix + "second", 3 * config.dim / 2, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass&) const override {
    return chain_rows(own_rows(x, batch), {first_.then({.activation = Activation::kRelu}), second_.then({})});
  }

 private:
  Linear first_, second_;
};

/// A learnable commutative monoid (arXiv 2212.08541). Each receiver's messages are combined in pairs, level
/// by level, and an odd one out with the learned identity.
class LcmLayer final : public MessageLayer {
 public:
  LcmLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : MessageLayer(parameters, prefix, config, config.dim),
        input_(parameters, prefix + "input", config.dim, 3 * config.dim),
        hidden_(parameters, prefix + "hidden", config.dim, 3 * config.dim),
        identity_(parameters.constant(prefix + "identity", config.dim, 0)) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    Tensor items = pick_rows(messages(x, batch), edges_by_receiver(batch.graph));
    const std::vector<float> sizes = degrees(batch.graph);
    std::vector<int32_t> counts(sizes.begin(), sizes.end());  // Of each receiver's run of the items.
    if (tape_is_open()) add_penalty(items, counts, pass);
    Tensor out = Tensor::filled(x.backend(), std::ssize(counts), x.cols(), 0);
    for (;;) {
      const Level level = next_level(counts, static_cast<int32_t>(items.rows()));
      out = add(out, pool(Graph(x.backend(), items.rows(), out.rows(), level.roots, level.owners),
                          Reducer::kSum, items));
      if (level.lefts.empty()) return out;
      const Tensor table = join_rows({items, identity_});
      const Tensor lefts = pick_rows(table, level.lefts);
      items = combine(lefts, pick_rows(table, level.rights));
    }
  }

 private:
  struct Level {
    std::vector<int32_t> roots, owners;  ///< The items that are the last of their run, and their receivers.
    std::vector<int32_t> lefts, rights;  ///< The pairs that make the next level's items.
  };

  /// A row for each edge.
  Tensor messages(const Tensor& x, const GraphBatch& batch) const {
    const EdgeData edges = edge_data(batch);
    Tensor rows = from_senders(batch.graph, x);
    if (edges.features) rows = add(rows, edges.expanded());
    return edges.weights ? scale_rows(rows, edges.weights) : rows;
  }

  static Level next_level(std::vector<int32_t>& counts, int32_t identity_row) {
    Level level;
    int32_t first = 0;
    for (int32_t receiver = 0; receiver < std::ssize(counts); ++receiver) {
      const int32_t count = counts[receiver];
      if (count == 1) {
        level.roots.push_back(first);
        level.owners.push_back(receiver);
      }
      for (int32_t i = 0; count > 1 && i < count; i += 2) {
        level.lefts.push_back(first + i);
        level.rights.push_back(i + 1 < count ? first + i + 1 : identity_row);
      }
      counts[receiver] = count > 1 ? (count + 1) / 2 : 0;
      first += count;
    }
    return level;
  }

  Tensor gru(const Tensor& input, const Tensor& state) const {
    const int64_t dim = state.cols();
    const Tensor of_input = input_(input);
    const Tensor of_state = hidden_(state);
    const auto gate = [&](int64_t index) {
      return sigmoid(add(take_columns(of_input, index * dim, dim), take_columns(of_state, index * dim, dim)));
    };
    const Tensor recalled = multiply(gate(0), take_columns(of_state, 2 * dim, dim));
    const Tensor candidate = hyperbolic_tangent(add(take_columns(of_input, 2 * dim, dim), recalled));
    return blend(gate(1), state, candidate);
  }

  Tensor combine(const Tensor& a, const Tensor& b) const {
    const Tensor one_way = gru(a, b);
    return blend(Tensor::filled(a.backend(), a.rows(), a.cols(), 0.5F), one_way, gru(b, a));
  }

  /// The mean square of (a b) c - a (b c), over the first three messages of each receiver that has them.
  void add_penalty(const Tensor& items, const std::vector<int32_t>& counts, Pass& pass) const {
    std::vector<int32_t> rows[3];
    int32_t first = 0;
    for (const int32_t count : counts) {
      for (int32_t i = 0; count >= 3 && i < 3; ++i) rows[i].push_back(first + i);
      first += count;
    }
    if (rows[0].empty()) return;
    const Tensor a = pick_rows(items, rows[0]);
    const Tensor b = pick_rows(items, rows[1]);
    const Tensor c = pick_rows(items, rows[2]);
    const Tensor from_left = combine(combine(a, b), c);
    const Tensor gap = subtract(from_left, combine(a, combine(b, c)));
    const Tensor zeros = Tensor::filled(gap.backend(), gap.rows(), gap.cols(), 0);
    pass.penalty =
        pass.with_penalty(loss(Loss::kSquaredError, gap, zeros, 1.F / static_cast<float>(gap.size())));
  }

  Linear input_, hidden_;
  Tensor identity_;
};

}  // namespace

std::vector<Aggregator> message_layers() {
  return {
      {.name = "std",
       .make_block = maker_of<StdLayer>(),
       .make_layer = with_linear_map(maker_of<StdLayer>())},
      {.name = "pna", .make_block = maker_of<PnaLayer>()},
      {.name = "vpa",
       .make_block = maker_of<VpaLayer>(),
       .growth = 0.5F,
       .make_layer = with_linear_map(maker_of<VpaLayer>())},
      {.name = "gatv2", .has_heads = true, .make_block = maker_of<GatV2Layer>(), .holds_edge_weights = true},
      {.name = "gcn", .make_block = maker_of<GcnLayer>(), .growth = 1},
      {.name = "sage", .make_block = maker_of<SageLayer>()},
      {.name = "gin", .make_block = maker_of<GinLayer>(), .growth = 1},
      {.name = "lcm",
       .make_block = maker_of<LcmLayer>(),
       .holds_edge_rows = true,
       .make_layer = with_linear_map(maker_of<LcmLayer>())},
      {.name = "mlp", .make_block = maker_of<MlpLayer>(), .takes_edge_inputs = false, .reads_edges = false}};
}

}  // namespace napgnn
