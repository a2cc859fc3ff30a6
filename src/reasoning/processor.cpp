// The processors of the CLRS benchmark (Veličković et al., arXiv 2205.15659; Ibarz et al., arXiv 2209.11142).

#include "reasoning/processor.hpp"

#include <optional>

#include "core/names.hpp"
#include "ops/attention.hpp"
#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/parts.hpp"
#include "ops/pooling.hpp"
#include "ops/row_transform.hpp"

namespace napgnn::reasoning {
namespace {

Tensor relu(const Tensor& x) { return transform_rows(x, {.activation = Activation::kRelu}); }

RowSteps layer_norm(Parameters& parameters, const std::string& prefix, int64_t dim) {
  return {parameters.constant(prefix + "layer_norm.scale", dim, 1),
          parameters.constant(prefix + "layer_norm.offset", dim, 0)};
}

/// A sum of maps of the receiver's z, the sender's z, the pair's e, and g.
struct PairMaps {
  Map receiver, sender, pair, graph;

  struct Folded {
    Tensor receiver, sender, pair;

    EdgeMap operator()(const Tensor& z, const Tensor& channels) const {
      return {affine(z, receiver), affine(z, sender), channels, pair};
    }
  };

  static PairMaps make(MapMaker& maker, int64_t dim, int64_t out) {
    return {maker.next(2 * dim, out), maker.next(2 * dim, out), maker.next(dim, out), maker.next(dim, out)};
  }

  Folded fold(const Folding& folding) const {
    return {folding.of_nodes(receiver, &graph), folding.of_nodes(sender), folding.of_pairs(pair)};
  }
};

/// A map of z plus a map of the aggregated messages, as one map of the two side by side.
struct UpdateMaps {
  Map own, heard;

  Map fold(const Folding& folding) const {
    return {join_rows({folding.of_nodes(own), heard.weight}), heard.bias};
  }
};

Tensor apply(const Map& map, const Tensor& x) { return affine(x, map.weight, map.bias); }

class MessagePassing final : public Processor {
 public:
  MessagePassing(Parameters& parameters, const Config& config, const Start& start, const ProcessorKind& kind)
      : rule_(find_named(message_aggregators(), "message aggregator", config.aggregator).rule) {
    const std::string prefix = "mpnn_aggr.";
    const int64_t dim = config.dim;
    MapMaker maker(parameters, start.seed, prefix + "linear");
    message_ = PairMaps::make(maker, dim, dim);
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
                       gate = gate_ ? gate_->first.fold(folding) : Map()](const StepInputs& in) {
      const Tensor heard = aggregate(in.edges.graph, message(in.z, in.edges.pick(in.incoming)));
      const Tensor both = join_columns({in.z, heard});
      const Tensor fresh = transform_rows(relu(apply(update, both)), norm_);
      return gate_ ? blend(sigmoid(apply(gate_->second, relu(apply(gate, both)))), fresh, in.hidden) : fresh;
    };
    if (!triplets_ || !with_triplets) return {step};
    const TripletMaps& maps = *triplets_;
    return {
        step,
        [of_nodes = join_columns(
             {folding.of_nodes(maps.i), folding.of_nodes(maps.j), folding.of_nodes(maps.k, &maps.graph)}),
         ij = folding.of_pairs(maps.ij), ik = folding.of_pairs(maps.ik),
         jk = folding.of_pairs(maps.jk)](const Layout& layout, const Tensor& z, const Tensor& incoming) {
          const Graph& pairs = layout.pairs();
          const Tensor terms = affine(z, of_nodes);
          const auto term = [&](int64_t index) { return take_columns(terms, index * ij.cols(), ij.cols()); };
          // Only the terms that depend on i need be inside the maximum.
          const Tensor maxima =
              triplet_max(pairs, edge_network(pairs, {{{}, term(0), incoming, ij}}), affine(incoming, ik));
          return add(maxima, edge_network(pairs, {{term(2), term(1), incoming, jk}}));
        }};
  }

  const Map* triplet_map() const override { return triplets_ ? &triplets_->out : nullptr; }

 private:
  struct TripletMaps {
    Map i, j, k, ij, ik, jk, graph, out;
  };

  Tensor aggregate(const Graph& graph, const EdgeMap& first) const {
    const std::vector<EdgeMap> layers = {first,
                                         {.weights = middle_.weight, .bias = middle_.bias},
                                         {.weights = last_.weight, .bias = last_.bias}};
    const Reducer* reducer = std::get_if<Reducer>(&rule_);
    if (reducer && *reducer == Reducer::kMax) return edge_network_max(graph, layers);
    const Tensor messages = edge_network(graph, layers);
    if (reducer) return segment_pool(graph, *reducer, messages);
    return segment_attention(graph, apply(logits_, messages), messages, attention_);
  }

  std::variant<Reducer, Weighting> rule_;
  PairMaps message_;
  Map middle_, last_, logits_;
  AttentionOptions attention_;
  UpdateMaps update_;
  RowSteps norm_;
  std::optional<TripletMaps> triplets_;
  std::optional<std::pair<UpdateMaps, Map>> gate_;
};

/// GAT, or GATv2.
class GraphAttention final : public Processor {
 public:
  GraphAttention(Parameters& parameters, const Config& config, const Start& start, bool second_version)
      : options_{.weighting = Weighting::kSoftmax, .heads = config.heads, .logit_scale = 1} {
    const std::string prefix = second_version ? "gatv2_aggr." : "gat_aggr.";
    const int64_t dim = config.dim;
    MapMaker maker(parameters, start.seed, prefix + "linear");
    value_ = maker.next(2 * dim, dim);
    skip_ = maker.next(2 * dim, dim);
    scores_ = PairMaps::make(maker, dim, second_version ? dim : config.heads);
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
      const Tensor heard =
          segment_attention(graph, heads.weight ? apply(heads, scored) : scored, values, options_);
      return transform_rows(relu(add(heard, affine(in.z, skip))), norm_);
    }};
  }

 private:
  /// GATv2's maps of a head's slice each, as one block-diagonal map.
  Map joined_heads() const {
    if (heads_.empty()) return {};
    std::vector<Tensor> blocks, biases;
    for (const Map& head : heads_) {
      std::vector<float> place(heads_.size());
      place[blocks.size()] = 1;
      blocks.push_back(affine(head.weight, Tensor(head.weight.backend(), 1, std::ssize(place), place)));
      biases.push_back(head.bias);
    }
    return {join_rows(blocks), join_columns(biases)};
  }

  AttentionOptions options_;
  Map value_, skip_;
  PairMaps scores_;
  std::vector<Map> heads_;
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
