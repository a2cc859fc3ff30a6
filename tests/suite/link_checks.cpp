// Types of edges in every aggregator, and the decoders of pairs.

#include "nn/network.hpp"
#include "nn/plain_block.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

/// A block's output, and then each parameter's gradient.
std::vector<std::vector<float>> outcome_of(const Block& block, const Parameters& parameters, const Tensor& x,
                                           const GraphBatch& batch) {
  Tape tape;
  Pass pass;
  Random random(3);
  const Tensor out = block.forward(x, batch, pass);
  tape.backward(out, constant(normal_input(random, out.rows(), out.cols())).on(out.backend()));
  std::vector<std::vector<float>> all = {out.to_host()};
  for (const Parameter& parameter : parameters.list())
    all.push_back(parameter.value.gradient().take().to_host());
  return all;
}

void check_types_equal_rows(Backend& backend) {
  const EdgeList edges = random_edges(7, 7, 40, 1);
  Random random(1);
  const Input table = normal_input(random, 3, 2);
  std::vector<int32_t> types;
  std::vector<float> rows;
  for (int64_t e = 0; e < edges.size(); ++e) {
    const int32_t type = types.emplace_back(random.below(3));
    rows.insert(rows.end(), {table(type, 0), table(type, 1)});
  }
  const GraphBatch by_row = {.graph = edges.on(backend), .edges = {Tensor(backend, edges.size(), 2, rows)}};
  GraphBatch by_type = {.graph = by_row.graph, .edges = {constant(table).on(backend)}};
  by_type.edge_types.emplace(by_row.graph, 3, types, edges.src, edges.dst);
  for (const Aggregator& aggregator : aggregators()) {
    if (!aggregator.takes_edge_inputs) continue;
    Parameters parameters(backend, 1);
    const auto block =
        make_block(aggregator, parameters, "",
                   {.dim = 8, .heads = 2, .epsilon = 0.1F, .bias_init = 1, .edge_inputs = {2, 0}});
    const Tensor x = parameters.matrix("x", edges.num_senders, 8, 1);
    const auto expected = outcome_of(*block, parameters, x, by_row);
    const auto actual = outcome_of(*block, parameters, x, by_type);
    for (size_t i = 0; i < expected.size(); ++i)
      expect_close(concat(aggregator.name, ", result ", i), actual[i],
                   {expected[i].begin(), expected[i].end()}, 2e-4);
  }
}

void check_link_decoder(Backend& backend) {
  const EdgeList pairs = random_edges(5, 5, 9, 2);
  const std::vector<int32_t> relations = {0, 1, 2, 3, 0, 1, 2, 3, 3};
  Parameters parameters(backend, 1);
  const LinkDecoder decoder(parameters, 4, {.directed = true, .relations = 2});
  const Tensor nodes = parameters.matrix("nodes", 5, 4, 1);
  const PairBatch batch = {.ends = pairs.on(backend), .relations = relations};
  const auto formula = [&](const Weights& weights) {
    return tabulate(pairs.size(), 1, [&](int64_t e, int64_t /*column*/) {
      Real sum = weights.at("decoder.bias")(0, 0);
      for (int64_t c = 0; c < 4; ++c) {
        const Real query =
            weights.at("nodes")(pairs.src[e], c) * weights.at("decoder.gains")(relations[e], c) +
            weights.at("decoder.offsets")(relations[e], c);
        sum = sum + query * weights.at("nodes")(pairs.dst[e], c);
      }
      return sum;
    });
  };
  compare_model(
      "the dot decoder", parameters.list(), [&] { return decoder(nodes, {}, batch); }, formula, 1e-4);
}

/// With one undirected relation, training takes another path.
void check_undirected_link_decoder(Backend& backend) {
  const EdgeList pairs = random_edges(5, 5, 9, 2);
  Parameters parameters(backend, 1);
  const LinkDecoder decoder(parameters, 4, {});
  const Tensor nodes = parameters.matrix("nodes", 5, 4, 1);
  const PairBatch batch = {.ends = pairs.on(backend), .relations = std::vector<int32_t>(pairs.size())};
  const auto formula = [&](const Weights& weights) {
    return tabulate(pairs.size(), 1, [&](int64_t e, int64_t /*column*/) {
      Real sum = weights.at("decoder.bias")(0, 0);
      for (int64_t c = 0; c < 4; ++c)
        sum = sum + weights.at("nodes")(pairs.src[e], c) * weights.at("nodes")(pairs.dst[e], c);
      return sum;
    });
  };
  compare_model(
      "the undirected dot decoder", parameters.list(), [&] { return decoder(nodes, {}, batch); }, formula,
      1e-4);
}

void check_edge_decoder(Backend& backend) {
  const EdgeList pairs = random_edges(5, 5, 9, 3);
  Parameters parameters(backend, 1);
  const EdgeDecoder decoder(parameters, 3, {1, 0}, true);
  const Tensor nodes = parameters.matrix("nodes", 5, 3, 1);
  const PairBatch batch = {pairs.on(backend), {parameters.matrix("own", pairs.size(), 1, 1)}};
  const auto formula = [&](const Weights& weights) {
    const auto weight = [&](const char* name, int64_t row, int64_t column) {
      return weights.at(concat("decoder.", name))(row, column);
    };
    return tabulate(pairs.size(), 3, [&](int64_t e, int64_t out) {
      Real sum = weight("product.bias", 0, out) + weight("edge.bias", 0, out) +
                 weight("edge.weight", out, 0) * weights.at("own")(e, 0);
      for (int64_t c = 0; c < 3; ++c) {
        const Real source = weights.at("nodes")(pairs.src[e], c);
        const Real target = weights.at("nodes")(pairs.dst[e], c);
        sum = sum + weight("source.weight", out, c) * source + weight("target.weight", out, c) * target +
              weight("product.weight", out, c) * source * target;
      }
      return sum.value > 0 ? sum : sum * 0.;
    });
  };
  compare_model(
      "the edge decoder", parameters.list(), [&] { return decoder(nodes, batch); }, formula, 1e-4);
}

}  // namespace

void add_link_checks(Suite& suite) {
  suite.push_back(
      {"every aggregator reads edges by type as it reads them row by row", check_types_equal_rows});
  suite.push_back({"the link decoder follows its formula", check_link_decoder});
  suite.push_back({"the undirected link decoder follows its formula", check_undirected_link_decoder});
  suite.push_back({"the edge decoder follows its formula", check_edge_decoder});
}

}  // namespace napgnn::test
