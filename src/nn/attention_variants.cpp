// Two attentions that were published for sequences. docs/models.md has their formulas on a graph.

#include "nn/attention_variants.hpp"

#include "ops/attention.hpp"
#include "ops/batch_norm.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/head_products.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

Tensor repeat_row(const Tensor& row, int64_t rows) {
  return affine(Tensor::filled(row.backend(), rows, 1, 1), row);
}

/// The sum of each head's columns.
Tensor head_sums(const Tensor& x, int64_t heads) {
  const int64_t width = x.cols() / heads;
  const Tensor sums = linear(reshaped(x, x.rows() * heads, width), Tensor::filled(x.backend(), 1, width, 1));
  return reshaped(sums, x.rows(), heads);
}

Tensor head_squares(const Tensor& x, int64_t heads) { return head_sums(multiply(x, x), heads); }

Tensor inverse_lengths(const Tensor& squares) {
  constexpr float kLeastSquare = 1e-24F;
  return inverse_roots(clamped(squares, kLeastSquare, INFINITY));
}

Tensor unit_heads(const Tensor& x, int64_t heads) {
  return multiply(x, repeat_columns(inverse_lengths(head_squares(x, heads)), x.cols() / heads));
}

/// [edges, heads]: between queries[receiver], whose heads have length 1, and keys[sender] + the features.
Tensor head_cosines(const Graph& graph, const Tensor& queries, const Tensor& keys, const EdgeData& edges,
                    int64_t heads) {
  const Tensor& features = edges.features;
  if (!features) return edge_dots(graph, queries, unit_heads(keys, heads), heads);
  if (!edges.types) {
    const Tensor whole_keys = unit_heads(add(from_senders(graph, keys), features), heads);
    return head_sums(multiply(from_receivers(graph, queries), whole_keys), heads);
  }
  // Multiplied out, so that no edge needs a row.
  const Graph& by_type = edges.types->to_receivers();
  const Tensor of_keys = edge_dots(graph, queries, keys, heads);
  const Tensor dots = add(of_keys, edge_dots(by_type, queries, features, heads));
  Tensor squares = scaled(edge_dots(edges.types->to_senders(), keys, features, heads), 2);
  squares = add(squares, from_senders(graph, head_squares(keys, heads)));
  squares = add(squares, from_senders(by_type, head_squares(features, heads)));
  return multiply(dots, inverse_lengths(squares));
}

/// The sum over each receiver's edges of shares[e, head] * its message.
Tensor weighted_messages(const Graph& graph, const Tensor& shares, const Tensor& values,
                         const EdgeData& edges) {
  if (edges.features && !edges.types) {
    const Tensor messages = add(from_senders(graph, values), edges.features);
    return segment_pool(graph, Reducer::kSum,
                        multiply(repeat_columns(shares, values.cols() / shares.cols()), messages),
                        edges.weights);
  }
  Tensor sums = weighted_by_head(graph, shares, values, edges.weights);
  if (!edges.types) return sums;
  return add(sums, weighted_by_head(edges.types->to_receivers(), shares, edges.features, edges.weights));
}

/// One over each edge's receiver's degree.
Tensor edge_shares(const Graph& graph) {
  const Tensor root = inverse_roots(degree_column(graph));
  return from_receivers(graph, multiply(root, root));
}

/// ZeroS (arXiv 2602.05230).
class ZerosLayer final : public Block {
 public:
  ZerosLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : heads_(config.heads),
        query_(parameters, prefix + "query", config.dim, config.dim, kAligned),
        key_(parameters, prefix + "key", config.dim, config.dim, kAligned),
        value_(parameters, prefix + "value", config.dim, config.dim),
        probe_(parameters, prefix + "u", config.dim, config.dim),
        gates_(parameters, prefix + "gates", config.dim, 3 * config.heads, kAligned),
        edge_(parameters, prefix + "edge", config.edge_inputs, config.dim, Section::kEdgeInput),
        prior_(parameters.constant(prefix + "mu", config.dim, 0)),
        log_strength_(parameters.constant(prefix + "log_tau", config.heads, 0)) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    const Graph& graph = batch.graph;
    const Tensor own = own_rows(x, batch);
    const EdgeData edges = edge_data(edge_, batch);
    const Tensor queries = unit_heads(query_(own), heads_);
    const Tensor cosines = head_cosines(graph, queries, key_(x), edges, heads_);
    const Tensor shares = scale_rows(multiply(radial_weights(graph, x, own), cosines), edge_shares(graph));
    if (pass.attention) pass.attention->push_back(shares.to_host());
    const int64_t width = x.cols() / heads_;
    const Tensor sums = weighted_messages(graph, shares, value_(x), edges);
    const RowSteps norm = {Tensor::filled(x.backend(), 1, width, 1),
                           Tensor::filled(x.backend(), 1, width, 0)};
    return reshaped(transform_rows(reshaped(sums, sums.rows() * heads_, width), norm), sums.rows(),
                    sums.cols());
  }

 private:
  /// Gates and cosines then start positive. Around 0 their product has a random sign on each edge, which the
  /// norm magnifies, and under strong dropout the layer never leaves that state.
  static constexpr Linear::StartingBias kAligned = {1};

  Tensor logits(const Graph& graph, const Tensor& x) const {
    const int64_t width = x.cols() / heads_;
    const Tensor probes = probe_(x);
    const Tensor strength = repeat_columns(exponential(clamped(log_strength_, -50, 30)), width);
    const Tensor sums = add(repeat_row(multiply(strength, prior_), graph.num_receivers()),
                            pool(graph, Reducer::kSum, probes));
    const Tensor counts =
        add(repeat_row(strength, graph.num_receivers()), repeat_columns(degree_column(graph), x.cols()));
    return scaled(edge_dots(graph, divide(sums, counts), probes, heads_),
                  -1 / std::sqrt(static_cast<float>(width)));
  }

  /// The paper's r, times the degree. Equal logits give exact zeros, which the norm would otherwise magnify.
  Tensor radial_weights(const Graph& graph, const Tensor& x, const Tensor& own) const {
    const auto spread = [&](Reducer reducer, const Tensor& of_edges) {
      return from_receivers(graph, segment_pool(graph, reducer, of_edges));
    };
    const Tensor raw = logits(graph, x);
    const Tensor shifted = subtract(raw, spread(Reducer::kMax, raw.detached()));
    const Tensor linear_part = subtract(shifted, spread(Reducer::kMean, shifted));
    const Tensor excess = add(probabilities(shifted), filled_like(shifted, -1));
    const Tensor mean_excess = spread(Reducer::kMean, excess);
    const Tensor curved_part =
        divide(subtract(excess, mean_excess), add(mean_excess, filled_like(excess, 1)));
    const Tensor gates = gates_(own);
    const Tensor a = sigmoid(take_columns(gates, 0, heads_));
    const Tensor b = sigmoid(take_columns(gates, heads_, heads_));
    const Tensor c = hyperbolic_tangent(take_columns(gates, 2 * heads_, heads_));
    const Tensor first = multiply(from_receivers(graph, subtract(a, b)), linear_part);
    const Tensor both = add(first, multiply(from_receivers(graph, b), curved_part));
    return add(both, from_receivers(graph, c));
  }

  int64_t heads_;
  Linear query_, key_, value_, probe_, gates_;
  InputLinear edge_;
  Tensor prior_, log_strength_;
};

/// Affine-scaled attention (arXiv 2602.23057).
class AffineLayer final : public Block {
 public:
  AffineLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config)
      : qkv_(parameters, prefix + "qkv", config.dim, 3 * config.dim),
        edge_(parameters, prefix + "edge", config.edge_inputs, config.dim, Section::kEdgeInput),
        gate_(parameters.matrix(prefix + "gate.weight", config.heads, config.dim, config.dim)),
        mass_(parameters.statistic(prefix + "running_mass", config.heads, 0)) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    const Graph& graph = batch.graph;
    const int64_t heads = mass_.cols();
    const Tensor alpha =
        clamped(linear(own_rows(x, batch), scaled(gate_, 0.1F), filled_like(mass_, 0.5F)), 0, 1);
    if (tape_is_open() && alpha.rows() > 0) mass_.gradient().add(column_means(alpha));
    const Tensor rest = subtract(repeat_row(mass_.detached(), alpha.rows()), alpha);

    const Tensor qkv = qkv_(x);
    const EdgeData edges = edge_data(edge_, batch);
    std::vector<float> softmax;
    const Tensor attended = packed_attention(graph, qkv,
                                             {.weighting = Weighting::kSoftmax,
                                              .heads = heads,
                                              .weights_out = pass.attention ? &softmax : nullptr},
                                             edges);
    if (pass.attention) {
      const Tensor first =
          multiply(from_receivers(graph, alpha), Tensor(x.backend(), graph.num_edges(), heads, softmax));
      pass.attention->push_back(
          add(first, scale_rows(from_receivers(graph, rest), edge_shares(graph))).to_host());
    }
    const Tensor means = pool(graph, Reducer::kMean, take_columns(qkv, 2 * x.cols(), x.cols()), edges);
    const Tensor first = multiply(repeat_columns(alpha, x.cols() / heads), attended);
    return add(first, multiply(repeat_columns(rest, x.cols() / heads), means));
  }

 private:
  Linear qkv_;
  InputLinear edge_;
  Tensor gate_, mass_;
};

}  // namespace

std::vector<Aggregator> attention_variants() {
  return {
      {.name = "zeros", .has_heads = true, .holds_edge_weights = true, .make_layer = maker_of<ZerosLayer>()},
      {.name = "affine",
       .has_heads = true,
       .holds_edge_weights = true,
       .make_layer = maker_of<AffineLayer>()}};
}

}  // namespace napgnn
