#include "reasoning/hinted/decoder.hpp"

#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {

Decoder::Decoder(Parameters& parameters, const std::string& prefix, const Probe& probe, int64_t dim,
                 const Linear* triplet_layer, uint64_t seed)
    : kind_(probe), triplet_layer_(triplet_layer) {
  LinearMaker maker(parameters, seed, prefix + probe.name + "_dec_linear", Section::kHead);
  const int64_t width = is_pointer(probe) ? dim : probe.type == ProbeType::kCategorical ? probe.classes : 1;
  const auto add_layer = [&](int64_t in, int64_t out) { layers_.push_back(maker.next(in, out)); };
  add_layer(3 * dim, width);
  if (probe.location == Location::kGraph) add_layer(dim, width);
  if (!reads_pairs(probe)) return;
  add_layer(3 * dim, width);
  add_layer(triplet_layer ? 2 * dim : dim, width);
  if (!is_pointer(probe)) return;
  if (probe.location == Location::kEdge) add_layer(3 * dim, width);
  add_layer(dim, 1);
}

Decoder::Folded Decoder::fold(const Folding& folding) const {
  if (kind_.location == Location::kGraph) return fold_graph(folding);
  if (reads_pairs(kind_)) return fold_pairs(folding);
  return [weight = folding.of_nodes(layers_[0])](const DecoderInputs& in) { return affine(in.y, weight); };
}

/// A maximum does not commute with the encoder's matrix, so here x has to be formed. All nodes share their
/// sample's channels, so the maximum over y also yields those.
Decoder::Folded Decoder::fold_graph(const Folding& folding) const {
  const Tensor weight = join_rows({take_rows(layers_[0].weight, 0, folding.x().cols()),
                                   folding.of_graph(layers_[1]), folding.rest(layers_[0])});
  return [weight, bias = layers_[0].bias, encoding = folding.x()](const DecoderInputs& in) {
    const Tensor x = affine(take_columns(in.y, 0, encoding.rows()), encoding);
    return affine(in.batch.max_over_nodes(join_columns({x, in.y})), weight, bias);
  };
}

// A pointer's logit is a linear layer on max(a, b), where a belongs to the cell that points and b to the
// candidate. As max(a, b) = a + relu(b - a), that is one more layer of an edge network, whose receivers hold
// -a.
Decoder::Folded Decoder::fold_pairs(const Folding& folding) const {
  const auto network = [triplet_layer = triplet_layer_, of_channels = folding.of_pairs(layers_[2]),
                        of_triplets = folding.rest(layers_[2])](
                           const DecoderInputs& in, const Tensor& receivers, const Tensor& senders) {
    std::vector<EdgeLinear> layers;
    if (triplet_layer)
      layers.push_back(
          {.features = in.triplets, .feature_weights = triplet_layer->weight, .bias = triplet_layer->bias});
    layers.push_back({receivers, senders, in.incoming, of_channels, of_triplets});
    return layers;
  };
  const Tensor first = folding.of_nodes(layers_[0]);
  const Tensor second = folding.of_nodes(layers_[1]);
  const auto of_pairs = [=](const DecoderInputs& in) {
    return in.batch.transposed(
        edge_network(in.batch.pairs(), network(in, affine(in.y, second), affine(in.y, first))));
  };
  if (!is_pointer(kind_)) return of_pairs;

  const auto head = [layer = layers_.back(),
                     minus_weight = negative(layers_.back().weight)](const Tensor& minus_a) {
    return EdgeLinear{
        .receivers = affine(minus_a, minus_weight), .weights = layer.weight, .bias = layer.bias};
  };
  if (kind_.location == Location::kEdge) {
    return [=, third = folding.of_nodes(layers_[3])](const DecoderInputs& in) {
      const Tensor minus_a = negative(of_pairs(in));
      return edge_network(in.batch.triples(), {{minus_a, affine(in.y, third)}, head(minus_a)});
    };
  }
  return [=, minus_first = negative(first)](const DecoderInputs& in) {
    const Tensor minus_a = affine(in.y, minus_first);
    std::vector<EdgeLinear> layers = network(in, minus_a, affine(in.y, second));
    layers.push_back(head(minus_a));
    return edge_network(in.batch.pairs(), layers);
  };
}

Tensor sinkhorn(const SampleBatch& batch, const Tensor& logits, int rounds, Random* noise) {
  constexpr float kInverseTemperature = 10;
  constexpr float kRuledOut = -1e6F;
  constexpr double kTiny = 1e-12;
  std::vector<float> shifts(logits.rows());
  for (int32_t pair = 0; pair < logits.rows(); ++pair) {
    const double gumbel = noise ? -std::log(kTiny - std::log(noise->uniform() + kTiny)) : 0;
    shifts[pair] =
        kInverseTemperature * static_cast<float>(gumbel) + (batch.reverses()[pair] == pair ? kRuledOut : 0);
  }
  Tensor x = add(multiply(logits, Tensor::filled(batch.backend(), logits.rows(), 1, kInverseTemperature)),
                 Tensor(batch.backend(), logits.rows(), 1, shifts));
  for (int half = 0; half < 2 * rounds; ++half) x = batch.transposed(segment_log_softmax(batch.pairs(), x));
  return x;
}

}  // namespace napgnn::reasoning
