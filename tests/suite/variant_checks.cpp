// ZeroS, affine-scaled attention, batch norm, and the small operations that they are made of.

#include <algorithm>

#include "nn/adam.hpp"
#include "nn/plain_block.hpp"
#include "ops/batch_norm.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/head_products.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/reference.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

using Reals = std::vector<Real>;

Real mean_of(const Reals& values) {
  Real sum;
  for (const Real& value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

Real dot_of(const Reals& a, const Reals& b) {
  Real sum;
  for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

Reals standardised(Reals values) {
  const Real mean = mean_of(values);
  for (Real& value : values) value = value - mean;
  const Real deviation = sqrt(dot_of(values, values) / static_cast<double>(values.size()) + 1e-5);
  for (Real& value : values) value = value / deviation;
  return values;
}

Reals softmax_of(Reals logits) {
  for (Real& logit : logits) logit = exp(logit);
  const Real sum = mean_of(logits) * static_cast<double>(logits.size());
  for (Real& value : logits) value = value / sum;
  return logits;
}

/// The formulas of docs/models.md, for one receiver and head at a time.
class PlainVariant {
 public:
  static constexpr int64_t kHeads = 2, kHeadWidth = 3;
  static constexpr double kMass = 0.4;

  PlainVariant(const Weights& weights, const EdgeList& edges, const Input& features,
               const Input& edge_weights)
      : weights_(weights), edges_(edges), edge_weights_(edge_weights) {
    if (features)
      features_ =
          mapped("edge", {features.rows, features.cols, {features.values.begin(), features.values.end()}});
  }

  Matrix operator()(const std::string& name) {
    Matrix out(edges_.num_receivers, kHeads * kHeadWidth);
    for (node_ = 0; node_ < out.rows; ++node_) {
      incoming_.clear();
      for (int64_t e = 0; e < edges_.size(); ++e) {
        if (edges_.dst[e] == node_) incoming_.push_back(e);
      }
      for (head_ = 0; head_ < kHeads && !incoming_.empty(); ++head_)
        std::ranges::copy(name == "zeros" ? zeros() : affine(), &out(node_, head_ * kHeadWidth));
    }
    return out;
  }

 private:
  Matrix mapped(const std::string& name, const Matrix& x) const {
    return reference::linear(x, weights_.at(name + ".weight"), weights_.at(name + ".bias"));
  }
  Matrix of_nodes(const std::string& name) const { return mapped(name, weights_.at("x")); }
  Reals part(const Matrix& x, int64_t row, int64_t offset = 0) const {
    const Real* const first = &x(row, offset + head_ * kHeadWidth);
    return {first, first + kHeadWidth};
  }
  Reals sent(const Matrix& x, int64_t e, int64_t offset = 0) const {
    Reals row = part(x, edges_.src[e], offset);
    for (int64_t c = 0; features_ && c < kHeadWidth; ++c) row[c] += part(features_, e)[c];
    return row;
  }
  Reals weighted_values(const Reals& shares, const Matrix& values, int64_t offset) const {
    Reals sum(kHeadWidth);
    for (size_t j = 0; j < shares.size(); ++j) {
      const double weight = edge_weights_ ? edge_weights_.values[incoming_[j]] : 1;
      for (int64_t c = 0; c < kHeadWidth; ++c)
        sum[c] += shares[j] * weight * sent(values, incoming_[j], offset)[c];
    }
    return sum;
  }

  Reals zeros() const {
    const auto n = static_cast<double>(incoming_.size());
    const Matrix u = of_nodes("u");
    const Real tau = exp(weights_.at("log_tau")(0, head_));
    Reals center = part(weights_.at("mu"), 0);
    for (int64_t c = 0; c < kHeadWidth; ++c) {
      center[c] = center[c] * tau;
      for (const int64_t e : incoming_) center[c] += part(u, edges_.src[e])[c];
      center[c] = center[c] / (tau + n);
    }
    Reals logits;
    for (const int64_t e : incoming_)
      logits.push_back(0 - dot_of(part(u, edges_.src[e]), center) / std::sqrt(kHeadWidth));
    const Matrix gates = of_nodes("gates");
    const Real a = 1 / (1 + exp(0 - gates(node_, head_)));
    const Real b = 1 / (1 + exp(0 - gates(node_, kHeads + head_)));
    const Reals query = part(of_nodes("query"), node_);
    const Matrix keys = of_nodes("key");
    Reals shares = softmax_of(logits);
    for (size_t j = 0; j < shares.size(); ++j) {
      const Real delta = logits[j] - mean_of(logits);
      const Reals key = sent(keys, incoming_[j]);
      shares[j] =
          (a * delta / n + b * (shares[j] - 1 / n - delta / n) + tanh(gates(node_, 2 * kHeads + head_)) / n) *
          dot_of(query, key) / sqrt(dot_of(query, query) * dot_of(key, key));
    }
    return standardised(weighted_values(shares, of_nodes("value"), 0));
  }

  Reals affine() const {
    const Matrix qkv = of_nodes("qkv");
    Real alpha =
        0.1 * reference::linear(weights_.at("x"), weights_.at("gate.weight"), {})(node_, head_) + 0.5;
    if (alpha.value <= 0 || alpha.value >= 1) alpha = std::clamp(alpha.value, 0., 1.);
    Reals shares;
    for (const int64_t e : incoming_)
      shares.push_back(dot_of(part(qkv, node_), sent(qkv, e, kHeads * kHeadWidth)) / std::sqrt(kHeadWidth));
    shares = softmax_of(shares);
    for (Real& share : shares)
      share = alpha * share + (kMass - alpha) / static_cast<double>(incoming_.size());
    return weighted_values(shares, qkv, 2 * kHeads * kHeadWidth);
  }

  const Weights& weights_;
  const EdgeList& edges_;
  const Input& edge_weights_;
  Matrix features_;
  int64_t node_ = 0, head_ = 0;
  std::vector<int64_t> incoming_;
};

void compare_variant(Backend& backend, const std::string& name, bool edge_data) {
  // Node 3 has one edge, and node 4 none.
  const EdgeList edges = {"a few edges", 5, 5, {1, 2, 0, 4, 3, 0, 2, 2, 1}, {0, 1, 0, 0, 2, 1, 2, 3, 2}};
  Random random(4);
  const Input features = edge_data ? normal_input(random, edges.size(), 2) : Input();
  const Input edge_weights = edge_data ? constant(normal_input(random, edges.size(), 1)) : Input();
  const BlockConfig config = {.dim = 6, .heads = 2, .edge_inputs = {features.cols, 0}};
  Parameters parameters(backend, 1);
  const auto layer = checked_aggregator(name, config).make_layer(parameters, "", config);
  const Tensor x = parameters.matrix("x", 5, config.dim, 1);
  std::vector<Parameter> trained;
  for (const Parameter& parameter : parameters.list()) {
    const double deviation = parameter.name == "gate.weight" ? 3 : 0.7;  // Some gates reach their ends.
    parameter.value.assign(parameter.momentum > 0
                               ? std::vector<float>(2, PlainVariant::kMass)
                               : normal_input(random, 1, parameter.value.size(), deviation).values);
    if (parameter.momentum == 0) trained.push_back(parameter);
  }
  const GraphBatch batch = {.graph = edges.on(backend),
                            .edges = {constant(features).on(backend)},
                            .edge_weights = edge_weights.on(backend)};
  Pass pass;
  compare_model(
      name, trained, [&] { return layer->forward(x, batch, pass); },
      [&](const Weights& weights) { return PlainVariant(weights, edges, features, edge_weights)(name); },
      2e-4);
}

/// The weights that the last of some nodes gives them all, in a layer of width 1 whose other parameters are
/// 0.
std::vector<float> weights_given(Backend& backend, const std::string& name, const std::vector<float>& rows,
                                 const std::map<std::string, std::vector<float>>& set) {
  const BlockConfig config = {.dim = 1, .heads = 1};
  Parameters parameters(backend, 1);
  const auto layer = checked_aggregator(name, config).make_layer(parameters, "", config);
  for (const Parameter& one : parameters.list())
    one.value.assign(set.contains(one.name) ? set.at(one.name) : std::vector<float>(one.value.size()));
  const auto count = static_cast<int32_t>(rows.size());
  EdgeList edges = {"", count, count, {}, std::vector<int32_t>(count, count - 1)};
  for (int32_t node = 0; node < count; ++node) edges.src.push_back(node);
  std::vector<std::vector<float>> weights;
  Pass pass = {.attention = &weights};
  layer->forward({backend, count, 1, rows}, {edges.on(backend)}, pass);
  return weights.at(0);
}

void check_variants(Backend& backend) {
  for (const bool edge_data : {false, true}) {
    compare_variant(backend, "zeros", edge_data);
    compare_variant(backend, "affine", edge_data);
  }
  const float third = std::log(3.F);
  const std::map<std::string, std::vector<float>> zeros = {
      {"u.weight", {1}},   {"mu", {-1}},      {"log_tau", {40}},
      {"query.bias", {1}}, {"key.bias", {1}}, {"gates.bias", {-third, third, 0}}};
  expect_close("ZeroS's worked values", weights_given(backend, "zeros", {0, 1, 3}, zeros),
               {0.0037298, -0.1087980, 0.1050683}, 1e-6);
  expect_close("ZeroS on equal logits", weights_given(backend, "zeros", std::vector(41, 0.3F), zeros),
               std::vector(41, 0.), 0);
  expect_close("affine attention's worked values",
               weights_given(backend, "affine", {0, 1, 3},
                             {{"qkv.weight", {0, 1, 0}},
                              {"qkv.bias", {1, 0, 0}},
                              {"gate.weight", {1}},
                              {"running_mass", {0.5F}}}),
               {-0.0663919, -0.0086438, 0.5750358}, 1e-6);
}

void check_batch_norm(Backend& backend) {
  Random random(1);
  for (const int64_t rows : {3, 700}) {
    compare(backend,
            {concat("batch norm of ", rows, " rows"),
             {normal_input(random, rows, 19), normal_input(random, 1, 19), normal_input(random, 1, 19)},
             [](const Tensors& in) { return batch_norm(in[0], in[1], in[2], column_moments(in[0]), true); },
             [](const Matrices& in) {
               Matrix out(in[0].rows, in[0].cols);
               for (int64_t c = 0; c < out.cols; ++c) {
                 const Reals column = standardised(reference::columns(in[0], c, 1).values);
                 for (int64_t r = 0; r < out.rows; ++r) out(r, c) = column[r] * in[1](0, c) + in[2](0, c);
               }
               return out;
             },
             rows < 10});
  }
  Parameters parameters(backend, 1);
  const BatchNorm norm(parameters, "norm", 1);
  const Tensor x(backend, 3, 1, std::vector<float>{10001, 10002, 10006});
  {
    const Tape tape;
    expect_close("batch norm at a large offset", norm(x).to_host(), {-0.925819, -0.462910, 1.388729}, 1e-5);
  }
  Adam(parameters, {.weight_decay = 1, .decoupled = true}).step(1, 0.1);
  expect_close("batch norm with its running moments", norm(Tensor::filled(backend, 1, 1, 1002.3F)).to_host(),
               {2 / std::sqrt(1.60001)}, 1e-3);
}

void check_small_operations(Backend& backend) {
  Random random(2);
  const auto each = [](const Matrices& in, const auto& of) {
    return tabulate(in[0].rows, in[0].cols,
                    [&](int64_t r, int64_t c) { return of(in[0](r, c), in[1](r, c)); });
  };
  const std::vector inputs = {normal_input(random, 3, 19), normal_input(random, 3, 19)};
  compare(backend, {"a quotient by an exponential", inputs,
                    [](const Tensors& in) { return divide(in[0], exponential(in[1])); },
                    [&](const Matrices& in) { return each(in, [](Real a, Real b) { return a / exp(b); }); }});
  compare(backend, {"an inverse root of a clamp", inputs,
                    [](const Tensors& in) {
                      return subtract(inverse_roots(clamped(in[0], 0.25F, 1)), scaled(in[1], 3));
                    },
                    [&](const Matrices& in) {
                      return each(in, [](Real a, Real b) {
                        return 1 / sqrt(a.value < 0.25 ? 0.25 : a.value > 1 ? 1 : a) - 3 * b;
                      });
                    }});
  const EdgeList edges = random_edges(7, 5, 30, 1);
  const Graph graph = edges.on(backend);
  compare(backend, {"dots along edges",
                    {normal_input(random, 5, 6), normal_input(random, 7, 6)},
                    [&](const Tensors& in) { return edge_dots(graph, in[0], in[1], 2); },
                    [&](const Matrices& in) {
                      return reference::logits(edges, in[0], reference::at_senders(edges, in[1], {}), 2);
                    }});
}

}  // namespace

void add_variant_checks(Suite& suite) {
  suite.insert(suite.end(), {{"zeros and affine attention", check_variants},
                             {"batch norm", check_batch_norm},
                             {"quotients, clamps and dots", check_small_operations}});
}

}  // namespace napgnn::test
