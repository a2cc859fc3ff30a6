// Whole blocks against their formulas in float64, and what each aggregator can see of an edge's direction.

#include <algorithm>

#include "nn/network.hpp"
#include "nn/plain_block.hpp"
#include "suite/compare.hpp"
#include "suite/reference.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

/// A block's input, on the host. The members after `edges` have a row for each edge, or are absent.
struct BlockInput {
  EdgeList edges;
  Input features, weights, signs;
  bool complete = false;

  GraphBatch on(Backend& backend) const {
    GraphBatch batch = {.graph = edges.on(backend),
                        .edges = {features.on(backend)},
                        .edge_weights = weights.on(backend),
                        .edge_signs = signs.on(backend)};
    if (complete) batch.complete.emplace(backend, std::vector<int64_t>{0, edges.num_receivers});
    return batch;
  }
};

/// Each edge and its reverse, and a loop at each node. The one edge feature is the sign.
BlockInput both_ways(const EdgeList& directed) {
  BlockInput input = {{directed.name, directed.num_senders, directed.num_receivers}};
  std::vector<float> signs;
  const auto add_edge = [&](int32_t from, int32_t to, float sign) {
    input.edges.src.push_back(from);
    input.edges.dst.push_back(to);
    signs.push_back(sign);
  };
  for (int64_t e = 0; e < directed.size(); ++e) {
    add_edge(directed.src[e], directed.dst[e], 1);
    add_edge(directed.dst[e], directed.src[e], -1);
  }
  for (int32_t node = 0; node < directed.num_receivers; ++node) add_edge(node, node, 0);
  input.features = input.signs = Input(input.edges.size(), 1, signs);
  return input;
}

/// The blocks of arXiv 2005.09561, and the pooling layers that are put into them. It reads the weights by
/// the names that stored models have.
class BlockFormulas {
 public:
  BlockFormulas(const Weights& weights, const BlockInput& input, const BlockConfig& config)
      : weights_(weights), input_(input), config_(config) {}

  Matrix operator()(const std::string& name) const {
    using reference::add;
    const Matrix& x = weights_.at("x");
    if (config_.plain)
      return reference::activate(norm("norm", add(bare_layer(name, x), linear("skip", x))),
                                 Activation::kRelu);
    if (name == "bert") {
      const Matrix u = norm("norm2", add(x, linear("mix", attend(Weighting::kSoftmax, x))));
      return norm("norm4", add(u, linear("ff2", gelu(linear("ff1", u)))));
    }
    const Matrix u = add(x, norm("norm2", layer(name, x)));
    return add(u, norm("norm4", linear("ff2", gelu(norm("norm3", linear("ff1", u))))));
  }

 private:
  static Matrix widened(const Input& input) {
    return {input.rows, input.cols, {input.values.begin(), input.values.end()}};
  }

  Matrix linear(const std::string& name, const Matrix& x) const {
    return reference::linear(x, weights_.at(name + ".weight"), weights_.at(name + ".bias"));
  }
  Matrix norm(const std::string& name, const Matrix& x) const {
    return reference::layer_norm(x, weights_.at(name + ".weight"), weights_.at(name + ".bias"),
                                 config_.sequences ? 1e-3 : 1e-5);
  }
  Matrix gelu(const Matrix& x) const {
    return reference::activate(x, config_.sequences ? Activation::kGeluTanh : Activation::kGelu);
  }

  /// The sender's row plus the projected features, for each edge.
  Matrix messages(const Matrix& x) const {
    return reference::at_senders(input_.edges, x,
                                 input_.features ? linear("edge", widened(input_.features)) : Matrix());
  }

  Matrix attend(Weighting weighting, const Matrix& x) const {
    const Matrix qkv = linear("qkv", x);
    const auto third = [&](int index) { return reference::columns(qkv, index * x.cols, x.cols); };
    Matrix logits = reference::logits(input_.edges, third(0), messages(third(1)), config_.heads);
    if (weighting == Weighting::kNon && config_.sequences) {
      for (Real& logit : logits.values) logit = logit / sqrt(Real(x.cols) / config_.heads);
    }
    const bool is_nap = weighting == Weighting::kNap;
    return reference::segment_attention(input_.edges, weighting, logits,
                                        reference::weighted(messages(third(2)), widened(input_.weights)),
                                        is_nap ? weights_.at("nap.gain") : Matrix(),
                                        is_nap ? weights_.at("nap.bias") : Matrix(), config_.epsilon);
  }

  Matrix pool(Reducer reducer, const Matrix& x) const {
    const auto pooled = [&](const Input& factors) {
      return reference::segment_pool(input_.edges, reducer,
                                     reference::weighted(messages(x), widened(factors)));
    };
    if (!config_.directed || reducer == Reducer::kMax || reducer == Reducer::kMin)
      return pooled(input_.weights);
    return reference::add(pooled(input_.weights),
                          reference::linear(pooled(input_.signs), weights_.at("signed.weight"), {}));
  }

  /// Divides each node's row by the root of its number of edges, or of the sum of their `factors`.
  Matrix over_root_degree(const Matrix& x, const Input& factors) const {
    std::vector<double> totals(x.rows);
    for (int64_t e = 0; e < input_.edges.size(); ++e)
      totals[input_.edges.dst[e]] += factors ? factors.values[e] : 1;
    return tabulate(x.rows, x.cols,
                    [&](int64_t r, int64_t c) { return totals[r] > 0 ? x(r, c) / std::sqrt(totals[r]) : 0; });
  }

  Matrix bare_layer(const std::string& name, const Matrix& x) const {
    if (name == "nap") return over_root_degree(attend(Weighting::kNap, over_root_degree(x, {})), {});
    if (name == "softmax") return attend(Weighting::kSoftmax, x);
    return name == "max" || name == "vpa" ? linear("mix", layer(name, x)) : layer(name, x);
  }

  Matrix layer(const std::string& name, const Matrix& x) const {
    using enum Reducer;
    if (name == "sum") return pool(kSum, x);
    if (name == "mean") return pool(kMean, x);
    if (name == "max") return pool(kMax, x);
    if (name == "min") return pool(kMin, x);
    if (name == "vpa") return over_root_degree(pool(kSum, x), {});
    if (name == "gcn")
      return linear("mix", over_root_degree(pool(kSum, over_root_degree(x, input_.weights)), input_.weights));
    if (name == "sage")
      return reference::add(linear("mix", pool(kMean, x)),
                            reference::linear(x, weights_.at("own.weight"), {}));
    if (name == "gin") {
      const Matrix first = linear("first", reference::add(x, pool(kSum, x)));
      return linear("second", reference::activate(first, Activation::kRelu));
    }
    if (name == "nap") return linear("mix", gelu(norm("norm1", attend(Weighting::kNap, x))));
    if (name == "softmax") return linear("mix", gelu(norm("norm1", attend(Weighting::kSoftmax, x))));
    const Matrix heads = attend(Weighting::kNon, x);
    return linear("mix", gelu(config_.sequences ? heads : norm("norm1", heads)));
  }

  const Weights& weights_;
  const BlockInput& input_;
  const BlockConfig& config_;
};

BlockConfig small_block(const BlockInput& input) {
  return {.dim = 4,
          .heads = 2,
          .epsilon = 0.01F,
          .bias_init = 1,
          .edge_inputs = {input.features.cols, 0},
          .sequences = input.complete,
          .directed = static_cast<bool>(input.signs)};
}

void compare_block(Backend& backend, const std::string& name, const BlockInput& input,
                   std::optional<PlainParts> plain = {}) {
  BlockConfig config = small_block(input);
  config.plain = plain;
  Parameters parameters(backend, 1);
  const auto block = make_block(checked_aggregator(name, config), parameters, "", config);
  const Tensor x = parameters.matrix("x", input.edges.num_senders, config.dim, 1);
  // Gains of 1 and biases of 0 would hide one norm taken for another.
  Random random(2);
  for (const Parameter& parameter : parameters.list())
    parameter.value.assign(normal_input(random, 1, parameter.value.size(), 0.7).values);
  const GraphBatch batch = input.on(backend);
  Pass pass;
  compare_model(
      concat(name, " on ", input.edges.name), parameters.list(),
      [&] { return block->forward(x, batch, pass); },
      [&](const Weights& weights) { return BlockFormulas(weights, input, config)(name); }, 1e-4);
}

void check_paper_blocks(Backend& backend) {
  BlockInput sequence = {.edges = {"a sequence", 5, 5}, .complete = true};
  for (int32_t pair = 0; pair < 25; ++pair) {
    sequence.edges.src.push_back(pair % 5);
    sequence.edges.dst.push_back(pair / 5);
  }
  for (const char* name : {"nap", "softmax", "bert", "non", "sum", "max"}) {
    compare_block(backend, name, {random_edges(6, 6, 20, 1)});
    compare_block(backend, name, sequence);
  }
}

void check_directed_blocks(Backend& backend) {
  BlockInput input = both_ways({"directed edges", 5, 5, {0, 0, 0, 1, 2, 3}, {1, 1, 2, 0, 3, 0}});
  input.weights = input.signs;
  for (int64_t e = 0; e < input.edges.size(); ++e) {
    input.weights.values[e] = 0.5F + 0.125F * static_cast<float>(e);
    input.signs.values[e] *= input.weights.values[e];
  }
  for (const char* name :
       {"nap", "softmax", "bert", "non", "sum", "mean", "max", "min", "vpa", "gcn", "sage", "gin"})
    compare_block(backend, name, input);
  for (const char* name : {"nap", "softmax", "max", "vpa", "sage"})
    compare_block(backend, name, input, PlainParts{PlainParts::Norm::kLayer, PlainParts::Skip::kLearned});
}

/// How far the output of node 0 moves when 1 -> 0 -> 2 becomes 2 -> 0 -> 1. The node has the same neighbors
/// and the same edge features in both, so only their pairing tells the two apart.
double effect_of_reversal(Backend& backend, const Aggregator& aggregator, bool directed) {
  const BlockInput forward = both_ways({"", 3, 3, {1, 0}, {0, 2}});
  const BlockInput reversed = both_ways({"", 3, 3, {2, 0}, {0, 1}});
  BlockConfig config = small_block(forward);
  config.dim = 8;
  config.directed = directed;
  Parameters parameters(backend, 1);
  const auto block = aggregator.make_block(parameters, "", config);
  Random random(3);
  const Tensor x = normal_input(random, 3, config.dim).on(backend);
  Pass pass;
  const std::vector<float> first = block->forward(x, forward.on(backend), pass).to_host();
  const std::vector<float> second = block->forward(x, reversed.on(backend), pass).to_host();
  double largest = 0;
  for (int64_t c = 0; c < config.dim; ++c)
    largest = std::max<double>(largest, std::abs(first[c] - second[c]));
  return largest;
}

void check_direction(Backend& backend) {
  for (const Aggregator& aggregator : aggregators()) {
    const double effect = effect_of_reversal(backend, aggregator, true);
    expect(aggregator.reads_edges ? effect > 0.01 : effect == 0,
           aggregator.name + " to tell in from out if it reads edges");
  }
  const Aggregator& sum = checked_aggregator("sum", {});
  expect(effect_of_reversal(backend, sum, false) < 1e-5, "a sum without signs to lose the direction");

  BlockInput input = both_ways(random_edges(3, 3, 2, 1));
  const BlockConfig config = small_block(input);
  input.signs = {};
  Parameters parameters(backend, 1);
  const auto block = sum.make_block(parameters, "", config);
  Pass pass;
  expect_refusal([&] { block->forward(Tensor::filled(backend, 3, config.dim, 1), input.on(backend), pass); },
                 "a directed model needs the sign of each edge");
}

/// Aggregators are compared at equal size, so the term for the signs must not make some of them larger.
void check_block_sizes(Backend& backend) {
  const auto size_of = [&](const Aggregator& aggregator, bool directed) {
    Parameters parameters(backend, 1);
    aggregator.make_block(parameters, "", {.dim = 16, .edge_inputs = {1, 0}, .directed = directed});
    return parameters.count();
  };
  constexpr int64_t kHiddenUnit = 2 * 16 + 3;
  for (const Aggregator& aggregator : aggregators()) {
    expect(std::abs(size_of(aggregator, true) - size_of(aggregator, false)) <= kHiddenUnit,
           aggregator.name + " to keep its size in a directed model");
  }
}

void check_sections(Backend& backend) {
  for (const Aggregator& aggregator : aggregators()) {
    const Network network(backend,
                          {.aggregator = aggregator.name,
                           .block = {.dim = 4, .edge_inputs = {1, 2}, .directed = true},
                           .layers = 1,
                           .node_inputs = {2, 3},
                           .outputs = 2},
                          1);
    for (const Parameter& parameter : network.parameters().list()) {
      const Section section = parameter.name.starts_with("input.")           ? Section::kInput
                              : parameter.name.starts_with("blocks.0.edge.") ? Section::kEdgeInput
                              : parameter.name.starts_with("head.")          ? Section::kHead
                                                                             : Section::kBody;
      expect(parameter.section == section,
             concat("another section for ", aggregator.name, "'s ", parameter.name));
    }
  }
}

}  // namespace

void add_block_checks(Suite& suite) {
  suite.insert(suite.end(), {{"the paper's blocks", check_paper_blocks},
                             {"directed blocks", check_directed_blocks},
                             {"every aggregator sees direction", check_direction},
                             {"sizes of directed blocks", check_block_sizes},
                             {"sections of parameters", check_sections}});
}

}  // namespace napgnn::test
