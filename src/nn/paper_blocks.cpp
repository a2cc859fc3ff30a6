#include "nn/paper_blocks.hpp"

#include <algorithm>

#include "backend/reducers.hpp"
#include "core/fail.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"

namespace napgnn {
namespace {

Activation gelu_of(const BlockConfig& config) {
  return config.sequences ? Activation::kGeluTanh : Activation::kGelu;
}

LayerNorm make_norm(Parameters& parameters, const std::string& name, int64_t width,
                    const BlockConfig& config) {
  return {parameters, name, width, config.sequences ? 1e-3F : 1e-5F};
}

/// The rows of x for which the block gives an output.
Tensor residual_of(const Tensor& x, const GraphBatch& batch, const Pass& pass) {
  return pass.receivers == Receivers::kFirst ? first_rows(*batch.complete, x) : own_rows(x, batch);
}

/// The heads' outputs, side by side.
class SelfAttention final : public Block {
 public:
  SelfAttention(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                Weighting weighting, bool complete)
      : complete_(complete),
        qkv_(parameters, prefix + "qkv", config.dim, 3 * config.dim),
        edge_(parameters, prefix + "edge", complete ? InputWidths() : config.edge_inputs, config.dim,
              Section::kEdgeInput),
        options_{.weighting = weighting, .heads = config.heads, .epsilon = config.epsilon} {
    const WeightingTraits& traits = traits_of(weighting);
    if (traits.unnormalized_on_sequences && config.sequences) {
      options_.logit_scale = std::sqrt(static_cast<float>(config.heads) / static_cast<float>(config.dim));
    }
    if (!traits.has_affine) return;
    options_.gain =
        parameters.constant(concat(prefix, traits.name, ".gain"), config.heads, config.plain ? 0 : 1);
    options_.bias = parameters.constant(concat(prefix, traits.name, ".bias"), config.heads, config.bias_init);
  }

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    if (complete_) {
      if (!batch.complete) fail("attention", "attention over whole graphs needs to know each graph's nodes");
      return complete_attention(*batch.complete, qkv_(x), options_, pass.receivers);
    }
    AttentionOptions options = options_;
    if (pass.attention) options.weights_out = &pass.attention->emplace_back();
    return packed_attention(batch.graph, qkv_(x), options, edge_data(edge_, batch));
  }

 private:
  bool complete_;
  Linear qkv_;
  InputLinear edge_;
  AttentionOptions options_;
};

/// NAP's weighted sum grows with the degree, and a plain block may have no norm to undo that. So it is scaled
/// as GCN's is, at both ends. Its gain starts at 0, so it starts as that convolution.
class PlainNap final : public Block {
 public:
  PlainNap(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : attention_(parameters, prefix, config, Weighting::kNap, false) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    // With one-way edges and no loops, a sender may hear nobody.
    const Tensor factors = inverse_roots(clamped(whole_degrees(batch), 1, INFINITY));
    return scale_rows(attention_.forward(scale_rows(x, factors), batch, pass), own_rows(factors, batch));
  }

 private:
  SelfAttention attention_;
};

/// mix(gelu(norm1(attention(x))))
class AttentionLayer final : public Block {
 public:
  AttentionLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                 Weighting weighting, bool complete)
      : AttentionLayer(parameters, prefix, config,
                       std::make_unique<SelfAttention>(parameters, prefix, config, weighting, complete),
                       !(traits_of(weighting).unnormalized_on_sequences && config.sequences)) {}

  AttentionLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                 std::unique_ptr<Block> attention, bool normalizes)
      : gelu_(gelu_of(config)),
        attention_(std::move(attention)),
        norm1_(normalizes ? make_norm(parameters, prefix + "norm1", config.dim, config) : LayerNorm()),
        mix_(parameters, prefix + "mix", config.dim, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    return forward_then(x, batch, pass, {});
  }

  Tensor forward_then(const Tensor& x, const GraphBatch& batch, Pass& pass,
                      const RowSteps& steps) const override {
    return chain_rows(attention_->forward(x, batch, pass),
                      {{.steps = norm1_.then({.activation = gelu_})}, mix_.then(steps)});
  }

 private:
  Activation gelu_;
  std::unique_ptr<Block> attention_;
  LayerNorm norm1_;
  Linear mix_;
};

class PoolingLayer final : public Block {
 public:
  PoolingLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config, Reducer reducer)
      : reducer_(reducer), complete_(config.sequences), pooling_(parameters, prefix, config, reducer) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    if (complete_) return complete_pool(*batch.complete, reducer_, x, pass.receivers);
    return pooling_(x, batch);
  }

 private:
  Reducer reducer_;
  bool complete_;
  Pooling pooling_;
};

/// Adds norm2(NAP's layer over each whole graph) to a block's first residual sum, if the config asks for it.
class GlobalBranch {
 public:
  GlobalBranch(Parameters& parameters, const std::string& prefix, const BlockConfig& config) {
    if (!config.global) return;
    layer_.emplace(parameters, prefix + "global.", config, Weighting::kNap, true);
    norm2_ = make_norm(parameters, prefix + "global.norm2", config.dim, config);
  }

  Tensor add_to(const Tensor& sum, const Tensor& x, const GraphBatch& batch, Pass& pass) const {
    if (!layer_) return sum;
    return layer_->forward_then(x, batch, pass,
                                norm2_.then({.dropout = pass.dropout.next(), .residual = sum}));
  }

 private:
  std::optional<AttentionLayer> layer_;
  LayerNorm norm2_;
};

/// u = x + norm2(layer(x)); out = u + norm4(ff2(gelu(norm3(ff1(u)))))
class ResidualBlock final : public Block {
 public:
  ResidualBlock(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                std::unique_ptr<Block> layer, int64_t hidden)
      : gelu_(gelu_of(config)),
        layer_(std::move(layer)),
        norm2_(make_norm(parameters, prefix + "norm2", config.dim, config)),
        ff1_(parameters, prefix + "ff1", config.dim, hidden),
        norm3_(make_norm(parameters, prefix + "norm3", hidden, config)),
        ff2_(parameters, prefix + "ff2", hidden, config.dim),
        norm4_(make_norm(parameters, prefix + "norm4", config.dim, config)),
        global_(parameters, prefix, config) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    Tensor u = layer_->forward_then(
        x, batch, pass,
        norm2_.then({.dropout = pass.dropout.next(), .residual = residual_of(x, batch, pass)}));
    u = global_.add_to(u, x, batch, pass);
    return chain_rows(u, {ff1_.then(norm3_.then({.activation = gelu_})),
                          ff2_.then(norm4_.then({.dropout = pass.dropout.next(), .residual = u}))});
  }

 private:
  Activation gelu_;
  std::unique_ptr<Block> layer_;
  LayerNorm norm2_;
  Linear ff1_;
  LayerNorm norm3_;
  Linear ff2_;
  LayerNorm norm4_;
  GlobalBranch global_;
};

/// u = norm2(x + mix(attention(x))); out = norm4(u + ff2(gelu(ff1(u))))
class PostNormBlock final : public Block {
 public:
  PostNormBlock(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : gelu_(gelu_of(config)),
        attention_(parameters, prefix, config, Weighting::kSoftmax, config.sequences),
        mix_(parameters, prefix + "mix", config.dim, config.dim),
        norm2_(make_norm(parameters, prefix + "norm2", config.dim, config)),
        ff1_(parameters, prefix + "ff1", config.dim, 4 * config.dim),
        ff2_(parameters, prefix + "ff2", 4 * config.dim, config.dim),
        norm4_(make_norm(parameters, prefix + "norm4", config.dim, config)),
        global_(parameters, prefix, config) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    Tensor u =
        chain_rows(attention_.forward(x, batch, pass),
                   {mix_.then({.dropout = pass.dropout.next(), .residual = residual_of(x, batch, pass)})});
    u = norm2_(global_.add_to(u, x, batch, pass));
    return norm4_(chain_rows(
        u, {ff1_.then({.activation = gelu_}), ff2_.then({.dropout = pass.dropout.next(), .residual = u})}));
  }

 private:
  Activation gelu_;
  SelfAttention attention_;
  Linear mix_;
  LayerNorm norm2_;
  Linear ff1_, ff2_;
  LayerNorm norm4_;
  GlobalBranch global_;
};

Aggregator attention_entry(const WeightingTraits& traits) {
  const auto make = [weighting = traits.id](Parameters& parameters, const std::string& prefix,
                                            const BlockConfig& config) {
    auto layer = std::make_unique<AttentionLayer>(parameters, prefix, config, weighting, config.sequences);
    return std::make_unique<ResidualBlock>(parameters, prefix, config, std::move(layer), 4 * config.dim);
  };
  return {.name = std::string(traits.name),
          .has_heads = true,
          .make_block = make,
          .has_complete_form = true,
          .growth = traits.growth,
          .holds_edge_weights = true,
          .make_layer =
              traits.id == Weighting::kNap
                  ? maker_of<PlainNap>()
                  : MakeBlock([weighting = traits.id](Parameters& parameters, const std::string& prefix,
                                                      const BlockConfig& config) {
                      return std::make_unique<SelfAttention>(parameters, prefix, config, weighting, false);
                    })};
}

/// Pooling has no projections, so the paper widens the feed-forward part to match attention's parameter
/// count. It is narrowed again by as many parameters as a SignedPool adds.
Aggregator pooling_entry(Reducer reducer) {
  const auto make = [reducer](Parameters& parameters, const std::string& prefix, const BlockConfig& config) {
    const auto dim = static_cast<double>(config.dim);
    const double taken = SignedPool::is_needed(config, reducer) ? dim * dim / (2 * dim + 3) : 0;
    auto layer = std::make_unique<PoolingLayer>(parameters, prefix, config, reducer);
    return std::make_unique<ResidualBlock>(parameters, prefix, config, std::move(layer),
                                           std::llround(dim * (12 * dim + 8) / (2 * dim + 1) - taken));
  };
  return {.name = std::string(kReducerNames[static_cast<size_t>(reducer)]),
          .make_block = make,
          .has_complete_form = true,
          .growth = reducer == Reducer::kSum ? 1.F : 0.F,
          .make_layer = with_linear_map(
              [reducer](Parameters& parameters, const std::string& prefix, const BlockConfig& config) {
                return std::make_unique<PoolingLayer>(parameters, prefix, config, reducer);
              })};
}

}  // namespace

std::vector<Aggregator> paper_aggregators() {
  std::vector<Aggregator> table;
  for (const WeightingTraits& traits : kWeightings) {
    table.push_back(attention_entry(traits));
    if (traits.id != Weighting::kSoftmax) continue;
    // BERT is softmax attention in a post-norm block.
    table.push_back(attention_entry(traits));
    table.back().name = "bert";
    table.back().make_block = maker_of<PostNormBlock>();
    table.back().make_layer = nullptr;
  }
  for (const Reducer reducer : {Reducer::kSum, Reducer::kMax, Reducer::kMean, Reducer::kMin})
    table.push_back(pooling_entry(reducer));
  return table;
}

MakeBlock in_matched_block(MakeBlock make_layer) {
  return [make_layer = std::move(make_layer)](Parameters& parameters, const std::string& prefix,
                                              const BlockConfig& config) {
    const int64_t before = parameters.count();
    std::unique_ptr<Block> layer = make_layer(parameters, prefix, config);
    const int64_t dim = config.dim;
    const int64_t edge_layer = (config.edge_inputs.total() + (config.edge_inputs.numbers > 0 ? 1 : 0)) * dim;
    const int64_t spare = 4 * dim * dim + 6 * dim + edge_layer - (parameters.count() - before);
    const int64_t per_unit = 2 * dim + 3;  // A row of ff1, a column of ff2, a bias, and norm3's two.
    const int64_t hidden = 4 * dim + std::llround(static_cast<double>(spare) / static_cast<double>(per_unit));
    return std::make_unique<ResidualBlock>(parameters, prefix, config, std::move(layer),
                                           std::max(hidden, dim));
  };
}

MakeBlock in_attention_block(MakeBlock make_attention) {
  return in_matched_block([make = std::move(make_attention)](
                              Parameters& parameters, const std::string& prefix, const BlockConfig& config) {
    return std::make_unique<AttentionLayer>(parameters, prefix, config, make(parameters, prefix, config),
                                            true);
  });
}

}  // namespace napgnn
