#include "reasoning/decoder.hpp"

#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/parts.hpp"

namespace napgnn::reasoning {

Decoder::Decoder(Parameters& parameters, const std::string& prefix, const Probe& probe, int64_t dim,
                 const Map* triplet_map, uint64_t seed)
    : kind_(probe), triplet_map_(triplet_map) {
  MapMaker maker(parameters, seed, prefix + probe.name + "_dec_linear", Section::kHead);
  const int64_t width = is_pointer(probe) ? dim : probe.type == ProbeType::kCategorical ? probe.classes : 1;
  const auto add_map = [&](int64_t in, int64_t out) { maps_.push_back(maker.next(in, out)); };
  add_map(3 * dim, width);
  if (probe.location == Location::kGraph) add_map(dim, width);
  if (!reads_pairs(probe)) return;
  add_map(3 * dim, width);
  add_map(triplet_map ? 2 * dim : dim, width);
  if (!is_pointer(probe)) return;
  if (probe.location == Location::kEdge) add_map(3 * dim, width);
  add_map(dim, 1);
}

Decoder::Folded Decoder::fold(const Folding& folding) const {
  if (kind_.location == Location::kGraph) return fold_graph(folding);
  if (reads_pairs(kind_)) return fold_pairs(folding);
  return [weight = folding.of_nodes(maps_[0])](const DecoderInputs& in) { return affine(in.y, weight); };
}

/// The maximum is over x itself, so here it has to be formed. That over y also recovers the sample's
/// channels, which all its nodes share.
Decoder::Folded Decoder::fold_graph(const Folding& folding) const {
  const Tensor weight = join_rows({take_rows(maps_[0].weight, 0, folding.x().cols()),
                                   folding.of_graph(maps_[1]), folding.rest(maps_[0])});
  return [weight, bias = maps_[0].bias, encoding = folding.x()](const DecoderInputs& in) {
    const Tensor x = affine(take_columns(in.y, 0, encoding.rows()), encoding);
    return affine(in.layout.max_over_nodes(join_columns({x, in.y})), weight, bias);
  };
}

// A pointer's logit is an affine map of max(a, b), where a belongs to the cell that points and b to the
// candidate. As max(a, b) = a + relu(b - a), that is one more layer of an edge network, whose receivers hold
// -a.
Decoder::Folded Decoder::fold_pairs(const Folding& folding) const {
  const auto network = [triplet_map = triplet_map_, of_channels = folding.of_pairs(maps_[2]),
                        of_triplets = folding.rest(maps_[2])](
                           const DecoderInputs& in, const Tensor& receivers, const Tensor& senders) {
    std::vector<EdgeMap> layers;
    if (triplet_map)
      layers.push_back(
          {.features = in.triplets, .feature_weights = triplet_map->weight, .bias = triplet_map->bias});
    layers.push_back({receivers, senders, in.incoming, of_channels, of_triplets});
    return layers;
  };
  const Tensor first = folding.of_nodes(maps_[0]);
  const Tensor second = folding.of_nodes(maps_[1]);
  const auto of_pairs = [=](const DecoderInputs& in) {
    return in.layout.transposed(
        edge_network(in.layout.pairs(), network(in, affine(in.y, second), affine(in.y, first))));
  };
  if (!is_pointer(kind_)) return of_pairs;

  const auto head = [map = maps_.back(),
                     minus_weight = negative(maps_.back().weight)](const Tensor& minus_a) {
    return EdgeMap{.receivers = affine(minus_a, minus_weight), .weights = map.weight, .bias = map.bias};
  };
  if (kind_.location == Location::kEdge) {
    return [=, third = folding.of_nodes(maps_[3])](const DecoderInputs& in) {
      const Tensor minus_a = negative(of_pairs(in));
      return edge_network(in.layout.triples(), {{minus_a, affine(in.y, third)}, head(minus_a)});
    };
  }
  return [=, minus_first = negative(first)](const DecoderInputs& in) {
    const Tensor minus_a = affine(in.y, minus_first);
    std::vector<EdgeMap> layers = network(in, minus_a, affine(in.y, second));
    layers.push_back(head(minus_a));
    return edge_network(in.layout.pairs(), layers);
  };
}

Tensor sinkhorn(const Layout& layout, const Tensor& logits, int rounds, Random* noise) {
  constexpr float kInverseTemperature = 10;
  constexpr float kRuledOut = -1e6F;
  constexpr double kTiny = 1e-12;
  std::vector<float> shifts(logits.rows());
  for (int32_t pair = 0; pair < logits.rows(); ++pair) {
    const double gumbel = noise ? -std::log(kTiny - std::log(noise->uniform() + kTiny)) : 0;
    shifts[pair] =
        kInverseTemperature * static_cast<float>(gumbel) + (layout.reverses()[pair] == pair ? kRuledOut : 0);
  }
  Tensor x = add(multiply(logits, Tensor::filled(layout.backend(), logits.rows(), 1, kInverseTemperature)),
                 Tensor(layout.backend(), logits.rows(), 1, shifts));
  for (int half = 0; half < 2 * rounds; ++half) x = layout.transposed(segment_log_softmax(layout.pairs(), x));
  return x;
}

}  // namespace napgnn::reasoning
