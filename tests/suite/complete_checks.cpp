// Complete graphs against the same graphs with every edge stored, and the operations of edge-wise layers.

#include "ops/complete.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/reference.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

struct CompleteCase {
  std::vector<int64_t> offsets;
  int64_t heads, head_width;
  bool copies = false;
  Receivers receivers = Receivers::kAll;
  float key_offset = 0;

  int64_t rows() const { return offsets.back(); }
  int64_t width() const { return heads * head_width; }
  int copies_of(int64_t row) const { return copies ? 1 + static_cast<int>(row % 3) : 1; }
  std::string name() const { return concat(rows(), " rows, ", heads, " heads of ", head_width); }

  CompleteGraphs on(Backend& backend) const {
    std::vector<float> counts;
    for (int64_t row = 0; copies && row < rows(); ++row) counts.push_back(static_cast<float>(copies_of(row)));
    return {backend, offsets, counts};
  }

  /// A row's copies are parallel edges.
  EdgeList edges() const {
    EdgeList list = {"", rows(), 0};
    for (size_t graph = 0; graph + 1 < offsets.size(); ++graph) {
      const int64_t askers = receivers == Receivers::kFirst ? 1 : offsets[graph + 1] - offsets[graph];
      for (int64_t asker = 0; asker < askers; ++asker, ++list.num_receivers) {
        for (int64_t row = offsets[graph]; row < offsets[graph + 1]; ++row)
          list.src.insert(list.src.end(), copies_of(row), static_cast<int32_t>(row));
        list.dst.resize(list.src.size(), static_cast<int32_t>(list.num_receivers));
      }
    }
    return list;
  }
};

/// Graphs on both sides of the size where the linear form starts, and of a block of queries.
std::vector<CompleteCase> complete_cases() {
  return {{{0, 1, 3, 3, 10, 45}, 2, 3},
          {{0, 5, 41}, 1, 17},
          {{0, 4, 20}, 2, 4, true},
          {{0, 1, 7, 30}, 3, 2, true, Receivers::kFirst}};
}

Matrix rows_of(const Matrix& x, const std::vector<int32_t>& rows) {
  return reference::at_senders({"", x.rows, 0, rows, rows}, x, {});
}

Input draw_qkv(Random& random, const CompleteCase& c) {
  Input qkv = normal_input(random, c.rows(), 3 * c.width());
  for (int64_t i = 0; i < c.rows() * c.width(); ++i)
    qkv(i / c.width(), c.width() + i % c.width()) += c.key_offset;
  return qkv;
}

void compare_complete_attention(Backend& backend, Weighting weighting, const CompleteCase& c) {
  constexpr float kEpsilon = 0.01F;
  Random random(c.width());
  const CompleteGraphs graphs = c.on(backend);
  const EdgeList edges = c.edges();
  const auto affine = [&] {
    return traits_of(weighting).has_affine ? normal_input(random, 1, c.heads) : Input();
  };
  const auto operation = [&](const Tensors& in) {
    return complete_attention(graphs, in[0], {weighting, c.heads, kEpsilon, {}, in[1], in[2]}, c.receivers);
  };
  const auto plain = [&](const Matrices& in) {
    const auto part = [&](int which) { return reference::columns(in[0], which * c.width(), c.width()); };
    const Matrix q =
        c.receivers == Receivers::kAll ? part(0) : rows_of(part(0), {c.offsets.begin(), c.offsets.end() - 1});
    const Matrix logits = reference::logits(edges, q, rows_of(part(1), edges.src), c.heads);
    return reference::segment_attention(edges, weighting, logits, rows_of(part(2), edges.src), in[1], in[2],
                                        kEpsilon);
  };
  // With a large offset, finite differences are themselves all rounding.
  compare(backend,
          {c.name(), {draw_qkv(random, c), affine(), affine()}, operation, plain, c.key_offset == 0});
}

void check_attention(Backend& backend) {
  for (const WeightingTraits& traits : kWeightings) {
    for (const CompleteCase& c : complete_cases()) compare_complete_attention(backend, traits.id, c);
  }
  for (const Weighting weighting : {Weighting::kNap, Weighting::kSoftmax})
    compare_complete_attention(backend, weighting,
                               {.offsets = {0, 5, 30}, .heads = 2, .head_width = 4, .key_offset = 1e4F});
}

/// Large enough for several blocks of rows. The edge kernel forms each logit in float32, so it is given the
/// keys less their offset, which changes no weight.
void check_against_edges(Backend& backend) {
  for (const float offset : {0.F, 1e4F}) {
    const CompleteCase c = {.offsets = {0, 2, 270}, .heads = 1, .head_width = 3, .key_offset = offset};
    Random random(1);
    const CompleteGraphs graphs = c.on(backend);
    Input qkv = draw_qkv(random, c);
    const Tensor upstream = normal_input(random, c.rows(), c.width()).on(backend);
    const auto run = [&](bool stored) {
      const Tensor in = qkv.on(backend).require_gradient();
      const AttentionOptions options = {.gain = Tensor::filled(backend, 1, 1, 0.7F).require_gradient(),
                                        .bias = Tensor::filled(backend, 1, 1, 0.4F).require_gradient()};
      Tape tape;
      const Tensor out = stored ? packed_attention(graphs.with_edges(), in, options)
                                : complete_attention(graphs, in, options);
      tape.backward(out, upstream);
      return std::vector{out, in.gradient().take(), options.gain.gradient().take(),
                         options.bias.gradient().take()};
    };
    const Tensors linear = run(false);
    for (int64_t i = 0; i < c.rows() * c.width(); ++i)
      qkv(i / c.width(), c.width() + i % c.width()) -= offset;
    const Tensors stored = run(true);
    for (size_t i = 0; i < linear.size(); ++i) {
      const std::vector<float> expected = stored[i].to_host();
      expect_close(concat("offset ", offset, ", result ", i), linear[i].to_host(),
                   {expected.begin(), expected.end()}, 2e-5);
    }
  }
}

void check_pooling(Backend& backend) {
  Random random(2);
  for (const Reducer reducer : {Reducer::kSum, Reducer::kMean, Reducer::kMax, Reducer::kMin}) {
    for (const CompleteCase& c : complete_cases()) {
      const EdgeList edges = c.edges();
      compare(backend,
              {c.name(),
               {normal_input(random, c.rows(), 3)},
               [&](const Tensors& in) { return complete_pool(c.on(backend), reducer, in[0], c.receivers); },
               [&](const Matrices& in) {
                 return reference::segment_pool(edges, reducer, rows_of(in[0], edges.src));
               }});
    }
  }
  expect_refusal([&] { first_rows({backend, {0, 0}}, Tensor(backend, 0, 1)); }, "graph 0 has no first node");
  expect_refusal([&] { CompleteGraphs(backend, {0, 2, 1}); }, "never fall");
}

void check_edge_operations(Backend& backend) {
  Random random(3);
  for (const EdgeList& edges : {random_edges(6, 8, 30, 1), hub_edges(9, 1300, 2)}) {
    const Graph graph = edges.on(backend);
    compare(backend, {"from_senders",
                      {normal_input(random, edges.num_senders, 3)},
                      [&](const Tensors& in) { return from_senders(graph, in[0]); },
                      [&](const Matrices& in) { return rows_of(in[0], edges.src); }});
    compare(backend, {"from_receivers",
                      {normal_input(random, edges.num_receivers, 3)},
                      [&](const Tensors& in) { return from_receivers(graph, in[0]); },
                      [&](const Matrices& in) { return rows_of(in[0], edges.dst); }});
  }
  const auto check_formula = [&](const char* name, Tensor (*operation)(const Tensor&), Real (*plain)(Real)) {
    const auto each = [&](const Matrices& in) {
      Matrix out = in[0];
      for (Real& value : out.values) value = plain(value);
      return out;
    };
    compare(
        backend,
        {name, {normal_input(random, 5, 7, 2)}, [&](const Tensors& in) { return operation(in[0]); }, each});
  };
  check_formula("tanh", hyperbolic_tangent, [](Real x) { return tanh(x); });
  expect_close("inverse roots",
               inverse_roots(Tensor(backend, 1, 4, std::vector<float>{4, 0, -1, 0.25F})).to_host(),
               {0.5, 0, 0, 2}, 0);
  check_formula("root", root_of_variance, [](Real x) { return x.value > 1e-5 ? sqrt(x) : Real(0); });
}

}  // namespace

void add_complete_checks(Suite& suite) {
  suite.insert(suite.end(), {{"complete attention", check_attention},
                             {"linear NAP against the edge kernel", check_against_edges},
                             {"complete pooling", check_pooling},
                             {"edge-wise operations", check_edge_operations}});
}

}  // namespace napgnn::test
