#include "nn/decoders.hpp"

#include "core/fail.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/head_products.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"

namespace napgnn {

EdgeDecoder::EdgeDecoder(Parameters& parameters, int64_t dim, InputWidths inputs, bool directed)
    : product_(parameters, "decoder.product", dim, dim),
      source_(parameters.matrix("decoder.source.weight", dim, dim, dim)),
      target_(directed ? parameters.matrix("decoder.target.weight", dim, dim, dim) : source_),
      own_(parameters, "decoder.edge", inputs, dim, Section::kEdgeInput) {}

Tensor EdgeDecoder::operator()(const Tensor& nodes, const PairBatch& pairs) const {
  const Graph& ends = pairs.ends;
  // The ends' maps run on the nodes, which are fewer than the edges.
  Tensor sum = from_senders(ends, linear(nodes, source_));
  sum = add(sum, from_receivers(ends, linear(nodes, target_)));
  if (const Tensor own = own_(pairs.inputs)) sum = add(sum, own);
  const Tensor sources = from_senders(ends, nodes);
  sum = chain_rows(multiply(sources, from_receivers(ends, nodes)), {product_.then({.residual = sum})});
  return transform_rows(sum, {.activation = Activation::kRelu});
}

LinkDecoder::Mlp::Mlp(Parameters& parameters, const std::string& name, int64_t in, int64_t hidden,
                      int64_t out)
    : first(parameters, name + ".first", in, hidden),
      norm(parameters, name + ".norm", hidden),
      second(parameters, name + ".second", hidden, out) {}

Tensor LinkDecoder::Mlp::operator()(const Tensor& x) const {
  return chain_rows(x, {first.then(norm.then({.activation = Activation::kRelu})), second.then({})});
}

LinkDecoder::LinkDecoder(Parameters& parameters, int64_t dim, const LinkConfig& config) : config_(config) {
  constexpr int64_t kVotes = 8, kHidden = 32;
  constexpr float kFirstSquare = 8;  // Of a row's length, and so the highest score at the start.
  norm_.gain = parameters.constant("head.weight", dim, std::sqrt(kFirstSquare / static_cast<float>(dim)));
  norm_.bias = parameters.constant("head.bias", dim, 0);
  norm_.epsilon = 1e-12F;
  bias_ = parameters.constant("decoder.bias", 1, -kFirstSquare / 4);
  prior_weights_ = parameters.constant("decoder.priors", kPriors, 0);
  if (config.directed || config.relations > 1) {
    const int64_t rows = config.relations * (config.directed ? 2 : 1);
    gains_ = parameters.matrix("decoder.gains", rows, dim, 1);
    if (config.directed) offsets_ = parameters.matrix("decoder.offsets", rows, dim, dim);
  }
  if (config.decoder == LinkConfig::Decoder::kCommon) {
    neighbor_.emplace(parameters, "decoder.neighbor", dim, kHidden, kVotes);
    votes_ = parameters.constant("decoder.votes", kVotes, 1);
  } else if (config.decoder == LinkConfig::Decoder::kNcn) {
    neighbor_.emplace(parameters, "decoder.neighbor", dim, dim, dim);
    product_.emplace(parameters, "decoder.product", dim, dim);
    sum_.emplace(parameters, "decoder.sum", dim, dim, dim);
    last_.emplace(parameters, "decoder.last", dim, dim, 1);
  }
}

Tensor LinkDecoder::queries(const Tensor& sources, std::span<const int32_t> relations) const {
  if (!gains_) return sources;
  std::vector<int32_t> rows(relations.begin(), relations.end());
  for (int32_t& row : rows) row %= static_cast<int32_t>(gains_.rows());
  const Graph by_relation = Graph::segments(sources.backend(), gains_.rows(), rows);
  const Tensor product = multiply(sources, from_receivers(by_relation, gains_));
  // An offset would make an undirected score depend on which end is the source.
  return config_.directed ? add(product, from_receivers(by_relation, offsets_)) : product;
}

Tensor LinkDecoder::products(const Tensor& queries, const Tensor& targets) const {
  return linear(queries, targets, affine(bias_, Tensor::filled(bias_.backend(), 1, targets.rows(), 1)));
}

Tensor LinkDecoder::as_neighbors(const Tensor& nodes) const {
  if (!neighbor_) return {};
  return is_a_product() ? (*neighbor_)(nodes) : add(nodes, (*neighbor_)(nodes));
}

Tensor LinkDecoder::operator()(const Tensor& nodes, const Tensor& neighbors, const PairBatch& pairs) const {
  const auto terms = [&] {
    const Tensor sources = queries(from_senders(pairs.ends, nodes), pairs.relations);
    return multiply(sources, from_receivers(pairs.ends, nodes));
  };
  const auto dots = [&] {
    // edge_dots() is quicker, but its last bits depend on the other pairs, which would break ties in a
    // ranking.
    const Tensor parts = gains_ || !tape_is_open() ? terms() : edge_dots(pairs.ends, nodes, nodes, 1);
    return linear(parts, Tensor::filled(nodes.backend(), 1, parts.cols(), 1), bias_);
  };
  if (!neighbors) return dots();
  if (!pairs.common) fail("LinkDecoder", "the pairs' common neighbours are absent");
  if (product_ && sum_ && last_) {
    const Tensor of_neighbors = (*sum_)(pool(*pairs.common, Reducer::kSum, neighbors));
    return (*last_)(
        chain_rows(terms(), {product_->then({.activation = Activation::kRelu, .residual = of_neighbors})}));
  }
  const Tensor sums = pool(*pairs.common, Reducer::kSum, neighbors, {.weights = pairs.common_weights});
  const Tensor votes = linear(hyperbolic_tangent(sums), votes_);
  return add(dots(), votes);
}

}  // namespace napgnn
