// The processors of the CLRS benchmark (Veličković et al., arXiv 2205.15659; Ibarz et al., arXiv 2209.11142).

#include "reasoning/hinted/processor.hpp"

#include <optional>

#include "core/names.hpp"
#include "ops/attention.hpp"
#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/pooling.hpp"
#include "ops/row_transform.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {
namespace {

Tensor relu(const Tensor& x) { return transform_rows(x, {.activation = Activation::kRelu}); }

RowSteps layer_norm(Parameters& parameters, const std::string& prefix, int64_t dim) {
  return {parameters.constant(prefix + "layer_norm.scale", dim, 1),
          parameters.constant(prefix + "layer_norm.offset", dim, 0)};
}

/// Four linear layers whose outputs are added. They read the receiver's z, the sender's z, the pair's e, and
/// g.
struct PairLayers {
  Linear receiver, sender, pair, graph;

  struct Folded {
    Tensor receiver, sender, pair;

    EdgeLinear operator()(const Tensor& z, const Tensor& channels) const {
      return {affine(z, receiver), affine(z, sender), channels, pair};
    }
  };

  static PairLayers make(LinearMaker& maker, int64_t dim, int64_t out) {
    return {maker.next(2 * dim, out), maker.next(2 * dim, out), maker.next(dim, out), maker.next(dim, out)};
  }

  Folded fold(const Folding& folding) const {
    return {folding.of_nodes(receiver, &graph), folding.of_nodes(sender), folding.of_pairs(pair)};
  }
};

/// A linear layer on z plus one on the aggregated messages. fold() joins them into one product.
struct UpdateLayers {
  Linear own, aggregated;

  Linear fold(const Folding& folding) const {
    return {join_rows({folding.of_nodes(own), aggregated.weight}), aggregated.bias};
  }
};

Tensor apply(const Linear& layer, const Tensor& x) { return affine(x, layer.weight, layer.bias); }

class MessagePassing final : public Processor {
 public:
  MessagePassing(Parameters& parameters, const Config& config, const Start& start, const ProcessorKind& kind)
      : rule_(find_named(message_aggregators(), "message aggregator", config.aggregator).rule) {
    const std::string prefix = "mpnn_aggr.";
    const int64_t dim = config.dim;
    LinearMaker maker(parameters, start.seed, prefix + "linear");
    message_ = PairLayers::make(maker, dim, dim);
    update_ = {maker.next(2 * dim, dim), maker.next(dim, dim)};
    if (kind.triplets) {
      const int64_t width = config.triplet_features;
      triplets_ = {maker.next(2 * dim, width), maker.next(2 * dim, width), maker.next(2 * dim, width),
                   maker.next(dim, width),     maker.next(dim, width),     maker.next(dim, width),
                   maker.next(dim, width),     maker.next(width, dim)};
    }
    if (kind.gated) {
      constexpr float kMostlyShut = -3;
      gate_ = {{maker.next(2 * dim, dim), maker.next(dim, dim)}, maker.next(dim, dim, 0, kMostlyShut)};
    }
    middle_ = maker.named(prefix + "mlp.linear_0", dim, dim);
    last_ = maker.named(prefix + "mlp.linear_1", dim, dim);
    norm_ = layer_norm(parameters, prefix, dim);
    if (const Weighting* weighting = std::get_if<Weighting>(&rule_)) {
      logits_ = maker.named(prefix + "logits", dim, config.heads);
      attention_ = {.weighting = *weighting, .heads = config.heads, .epsilon = config.epsilon};
      if (!traits_of(*weighting).has_affine) return;
      attention_.gain = parameters.constant(prefix + config.aggregator + ".gain", config.heads, 1);
      attention_.bias =
          parameters.constant(prefix + config.aggregator + ".bias", config.heads, start.nap_bias);
    }
  }

  FoldedProcessor fold(const Folding& folding, bool with_triplets) const override {
    const auto step = [this, message = message_.fold(folding), update = update_.fold(folding),
                       gate = gate_ ? gate_->first.fold(folding) : Linear()](const StepInputs& in) {
      const Tensor aggregated = aggregate(in.edges.graph, message(in.z, in.edges.pick(in.incoming)));
      const Tensor both = join_columns({in.z, aggregated});
      const Tensor fresh = transform_rows(relu(apply(update, both)), norm_);
      return gate_ ? blend(sigmoid(apply(gate_->second, relu(apply(gate, both)))), fresh, in.hidden) : fresh;
    };
    if (!triplets_ || !with_triplets) return {step};
    const TripletLayers& layers = *triplets_;
    return {
        step, [of_nodes = join_columns({folding.of_nodes(layers.i), folding.of_nodes(layers.j),
                                        folding.of_nodes(layers.k, &layers.graph)}),
               ij = folding.of_pairs(layers.ij), ik = folding.of_pairs(layers.ik),
               jk = folding.of_pairs(layers.jk)](const SampleBatch& batch, const Tensor& z,
                                                 const Tensor& incoming) {
          const Graph& pairs = batch.pairs();
          const Tensor terms = affine(z, of_nodes);
          const auto term = [&](int64_t index) { return take_columns(terms, index * ij.cols(), ij.cols()); };
          // Only the terms that depend on i need be inside the maximum.
          const Tensor maxima =
              triplet_max(pairs, edge_network(pairs, {{{}, term(0), incoming, ij}}), affine(incoming, ik));
          return add(maxima, edge_network(pairs, {{term(2), term(1), incoming, jk}}));
        }};
  }

  const Linear* triplet_layer() const override { return triplets_ ? &triplets_->out : nullptr; }

 private:
  struct TripletLayers {
    Linear i, j, k, ij, ik, jk, graph, out;
  };

  Tensor aggregate(const Graph& graph, const EdgeLinear& first) const {
    const std::vector<EdgeLinear> layers = {first,
                                            {.weights = middle_.weight, .bias = middle_.bias},
                                            {.weights = last_.weight, .bias = last_.bias}};
    const Reducer* reducer = std::get_if<Reducer>(&rule_);
    if (reducer && *reducer == Reducer::kMax) return edge_network_max(graph, layers);
    const Tensor messages = edge_network(graph, layers);
    if (reducer) return segment_pool(graph, *reducer, messages);
    return segment_attention(graph, apply(logits_, messages), messages, attention_);
  }

  std::variant<Reducer, Weighting> rule_;
  PairLayers message_;
  Linear middle_, last_, logits_;
  AttentionOptions attention_;
  UpdateLayers update_;
  RowSteps norm_;
  std::optional<TripletLayers> triplets_;
  std::optional<std::pair<UpdateLayers, Linear>> gate_;
};

/// GAT, or GATv2.
class GraphAttention final : public Processor {
 public:
  GraphAttention(Parameters& parameters, const Config& config, const Start& start, bool second_version)
      : options_{.weighting = Weighting::kSoftmax, .heads = config.heads, .logit_scale = 1} {
    const std::string prefix = second_version ? "gatv2_aggr." : "gat_aggr.";
    const int64_t dim = config.dim;
    LinearMaker maker(parameters, start.seed, prefix + "linear");
    value_ = maker.next(2 * dim, dim);
    skip_ = maker.next(2 * dim, dim);
    scores_ = PairLayers::make(maker, dim, second_version ? dim : config.heads);
    norm_ = layer_norm(parameters, prefix, dim);
    if (!second_version) return;
    std::swap(scores_.receiver, scores_.sender);
    for (int64_t head = 0; head < config.heads; ++head) heads_.push_back(maker.next(dim / config.heads, 1));
  }

  FoldedProcessor fold(const Folding& folding, bool) const override {
    return {[this, value = folding.of_nodes(value_), skip = folding.of_nodes(skip_),
             scores = scores_.fold(folding), heads = joined_heads()](const StepInputs& in) {
      const Graph& graph = in.edges.graph;
      const Tensor scored = leaky_relu(edge_network(graph, {scores(in.z, in.edges.pick(in.outgoing))}));
      const Tensor values = edge_network(graph, {{.senders = affine(in.z, value)}});
      const Tensor aggregated =
          segment_attention(graph, heads.weight ? apply(heads, scored) : scored, values, options_);
      return transform_rows(relu(add(aggregated, affine(in.z, skip))), norm_);
    }};
  }

 private:
  /// GATv2 has a linear layer on each head's slice. This joins them into one block-diagonal layer.
  Linear joined_heads() const {
    if (heads_.empty()) return {};
    std::vector<Tensor> blocks, biases;
    for (const Linear& head : heads_) {
      std::vector<float> place(heads_.size());
      place[blocks.size()] = 1;
      blocks.push_back(affine(head.weight, Tensor(head.weight.backend(), 1, std::ssize(place), place)));
      biases.push_back(head.bias);
    }
    return {join_rows(blocks), join_columns(biases)};
  }

  AttentionOptions options_;
  Linear value_, skip_;
  PairLayers scores_;
  std::vector<Linear> heads_;
  RowSteps norm_;
};

}  // namespace

std::unique_ptr<Processor> make_processor(Parameters& parameters, const Config& config, const Start& start) {
  using enum ProcessorKind::Family;
  const ProcessorKind& kind = find_named(processors(), "processor", config.processor);
  if (kind.family == kMessages) return std::make_unique<MessagePassing>(parameters, config, start, kind);
  return std::make_unique<GraphAttention>(parameters, config, start, kind.family == kGatV2);
}

}  // namespace napgnn::reasoning
