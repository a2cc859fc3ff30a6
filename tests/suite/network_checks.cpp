// Edge networks and the smaller operations around them, against plain float64 loops.

#include <algorithm>

#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/slicing.hpp"
#include "suite/compare.hpp"
#include "suite/graphs.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

/// The inputs of a layer, in the order of EdgeLinear's members.
enum Term { kReceivers, kSenders, kFeatures, kFeatureWeights, kWeights, kBias, kTerms };

Real row_times_column(const Matrix& a, int64_t row, const Matrix& b, int64_t column) {
  Real sum;
  for (int64_t k = 0; k < b.rows; ++k) sum += a(row, k) * b(k, column);
  return sum;
}

Matrix plain_network(const EdgeList& edges, const std::vector<int64_t>& widths, const Matrices& in) {
  Matrix results;
  for (size_t layer = 0; layer < widths.size(); ++layer) {
    const Matrix* terms = &in[layer * kTerms];
    for (Real& value : results.values) value = value.value > 0 ? value : 0;
    results = tabulate(edges.size(), widths[layer], [&](int64_t e, int64_t c) {
      return (terms[kReceivers] ? terms[kReceivers](edges.dst[e], c) : 0) +
             (terms[kSenders] ? terms[kSenders](edges.src[e], c) : 0) +
             (terms[kBias] ? terms[kBias](0, c) : 0) +
             row_times_column(terms[kFeatures], e, terms[kFeatureWeights], c) +
             row_times_column(results, e, terms[kWeights], c);
    });
  }
  return results;
}

Matrix plain_maxima(const EdgeList& edges, const Matrix& rows) {
  Matrix out(edges.num_receivers, rows.cols);
  for (int64_t e = 0; e < edges.size(); ++e) {
    for (int64_t c = 0; c < rows.cols; ++c) {
      Real& best = out(edges.dst[e], c);
      if (e == 0 || edges.dst[e - 1] != edges.dst[e] || rows(e, c).value > best.value) best = rows(e, c);
    }
  }
  return out;
}

/// Values lie on a grid, so float32 is exact, and agrees with float64 on every kink and tie. Otherwise they
/// are smooth, and finite differences are compared too.
void compare_network(Backend& backend, const EdgeList& edges, const std::vector<int64_t>& widths,
                     bool maximum, bool on_grid) {
  Random random(widths.front() + edges.size());
  const auto draw = [&](bool present, int64_t rows, int64_t cols) {
    return !present ? Input() : on_grid ? grid_input(random, rows, cols) : normal_input(random, rows, cols);
  };
  std::vector<Input> inputs;
  for (size_t i = 0; i < widths.size(); ++i) {
    const bool has_features = i != 2;
    inputs.insert(inputs.end(),
                  {draw(i != 1, edges.num_receivers, widths[i]), draw(i != 2, edges.num_senders, widths[i]),
                   draw(has_features, edges.size(), 3), draw(has_features, 3, widths[i]),
                   draw(i > 0, i > 0 ? widths[i - 1] : 0, widths[i]), draw(i > 0, 1, widths[i])});
  }
  const Graph graph = edges.on(backend);
  compare(backend, {concat("edge network of ", widths.size(), " from width ", widths[0],
                           maximum ? " with max" : "", " on ", edges.name),
                    inputs,
                    [&](const Tensors& in) {
                      std::vector<EdgeLinear> layers;
                      for (size_t i = 0; i < in.size(); i += kTerms)
                        layers.push_back({in[i], in[i + 1], in[i + 2], in[i + 3], in[i + 4], in[i + 5]});
                      return (maximum ? edge_network_max : edge_network)(graph, layers);
                    },
                    [&](const Matrices& in) {
                      const Matrix rows = plain_network(edges, widths, in);
                      return maximum ? plain_maxima(edges, rows) : rows;
                    },
                    !on_grid});
}

void check_edge_networks(Backend& backend) {
  const EdgeList few = sorted_by_receiver(random_edges(5, 4, 12, 1));
  for (const bool maximum : {false, true}) {
    compare_network(backend, few, {5}, maximum, false);
    compare_network(backend, few, {17, 1}, maximum, false);
    compare_network(backend, few, {3, 7, 2}, maximum, false);
    compare_network(backend, random_edges(3, 3, 0, 2), {2, 2, 2}, maximum, true);
  }
  // More columns than a block of vectors and a word of bits; then several tasks, and a row of several tiles.
  compare_network(backend, few, {3, 133, 2}, true, true);
  compare_network(backend, few, {131, 2, 130}, false, true);
  compare_network(backend, sorted_by_receiver(hub_edges(150, 400, 3)), {2, 2, 2}, true, true);
}

void check_network_edge_cases(Backend& backend) {
  const Graph star = star_edges(3).on(backend);
  const Tensor with_nan(backend, 3, 2, std::vector<float>{1, -5, NAN, -4, 3, -6});
  expect_close("the maximum of a NaN",
               take_rows(edge_network_max(star, {{.senders = with_nan}}), 0, 1).to_host(), {NAN, -4}, 0);
  const Tensor ones = Tensor::filled(backend, 2, 1, 1);
  expect_close("a NaN behind a relu",
               edge_network(star, {{.senders = with_nan}, {.weights = ones}}).to_host(), {1, NAN, 3}, 0);

  const Graph unsorted(backend, 2, std::vector<int32_t>{0, 1}, std::vector<int32_t>{1, 0});
  expect_refusal([&] { edge_network(unsorted, {{.senders = ones}}); }, "not sorted by receiver");
  expect_refusal([&] { edge_network(star, {}); }, "0 layers; expected 1 to 3");
  expect_refusal([&] { edge_network(star, {{.senders = ones}}); }, "senders is [2, 1]; expected [3, 1]");
  expect_refusal(
      [&] {
        edge_network(star, {{.senders = with_nan}, {.senders = with_nan}});
      },
      "weights is absent");
  expect_refusal([&] { segment_log_softmax(star, ones); }, "2 logits; expected 3");
  expect_refusal([&] { take_rows(ones, 1, 2); }, "2 from 1 are asked for; there are 2");
  expect_refusal([&] { join_columns({ones, with_nan}); }, "a part is [3, 2]; expected [2, 2]");
}

void check_triplets(Backend& backend) {
  Random random(4);
  for (const auto& [nodes, width] : {std::pair{5, 19}, {36, 2}}) {
    EdgeList edges = {"half of all pairs", nodes, nodes};
    for (int32_t pair = 0; pair < nodes * nodes; ++pair) {
      if (random.below(2) == 0) continue;
      edges.dst.push_back(pair / nodes);
      edges.src.push_back(pair % nodes);
    }
    std::vector<int64_t> edge_of(nodes * nodes, -1);
    for (int64_t e = 0; e < edges.size(); ++e) edge_of[edges.dst[e] * nodes + edges.src[e]] = e;
    const auto plain = [&](const Matrices& in) {
      return tabulate(edges.size(), in[0].cols, [&](int64_t e, int64_t c) {
        std::vector<Real> sums;
        for (int64_t i = 0; i < edges.num_senders; ++i) {
          const int64_t left = edge_of[edges.src[e] * edges.num_senders + i];
          const int64_t right = edge_of[edges.dst[e] * edges.num_senders + i];
          if (left >= 0 && right >= 0) sums.push_back(in[0](left, c) + in[1](right, c));
        }
        return sums.empty() ? 0 : *std::max_element(sums.begin(), sums.end(), [](Real a, Real b) {
          return a.value < b.value;
        });
      });
    };
    const Graph graph = edges.on(backend);
    const bool smooth = nodes < 10;
    const auto draw = [&](int64_t cols) {
      return smooth ? normal_input(random, edges.size(), cols) : grid_input(random, edges.size(), cols);
    };
    compare(backend, {concat("triplet_max of ", nodes),
                      {draw(width), draw(width)},
                      [&](const Tensors& in) { return triplet_max(graph, in[0], in[1]); },
                      plain,
                      smooth});
  }
}

void check_log_softmax(Backend& backend) {
  const EdgeList edges = sorted_by_receiver(hub_edges(20, 37, 5));
  const Graph graph = edges.on(backend);
  Random random(5);
  compare(backend, {"segment_log_softmax",
                    {normal_input(random, edges.size(), 1, 3)},
                    [&](const Tensors& in) { return segment_log_softmax(graph, in[0]); },
                    [&](const Matrices& in) {
                      std::vector<Real> masses(edges.num_receivers);
                      for (int64_t e = 0; e < edges.size(); ++e) masses[edges.dst[e]] += exp(in[0].values[e]);
                      return tabulate(edges.size(), 1, [&](int64_t e, int64_t) {
                        return in[0].values[e] - log(masses[edges.dst[e]]);
                      });
                    }});
  const Tensor huge(backend, 1, 3, std::vector<float>{1e4F, 1e4F, -1e6F});
  expect_close("the softmax of huge logits",
               probabilities(segment_log_softmax(star_edges(3).on(backend), huge)).to_host(), {0.5, 0.5, 0},
               1e-6);
}

void check_formulas(Backend& backend) {
  Random random(6);
  const auto draw = [&] { return normal_input(random, 7, 5, 2); };
  compare(backend, {"element-wise formulas",
                    {draw(), draw(), draw()},
                    [](const Tensors& in) {
                      return blend(sigmoid(in[0]), leaky_relu(in[1]),
                                   probabilities(negative(multiply(in[2], in[2]))));
                    },
                    [](const Matrices& in) {
                      return tabulate(7, 5, [&](int64_t r, int64_t c) {
                        const Real share = 1 / (1 + exp(0 - in[0](r, c)));
                        const Real leaky = in[1](r, c) * (in[1](r, c).value < 0 ? 0.01 : 1);
                        return share * leaky + (1 - share) * exp(0 - in[2](r, c) * in[2](r, c));
                      });
                    }});
  compare(backend,
          {"weighted_sum",
           {draw(), constant(draw())},
           [](const Tensors& in) { return weighted_sum(in[0], in[1]); },
           [](const Matrices& in) {
             return Matrix(1, 1, {row_times_column({1, 35, in[0].values}, 0, {35, 1, in[1].values}, 0)});
           }});
  compare(backend, {"affine",
                    {draw(), normal_input(random, 5, 3), normal_input(random, 1, 3)},
                    [](const Tensors& in) { return affine(in[0], in[1], in[2]); },
                    [](const Matrices& in) {
                      return tabulate(7, 3, [&](int64_t r, int64_t c) {
                        return row_times_column(in[0], r, in[1], c) + in[2](0, c);
                      });
                    }});
  // The parts overlap, so their gradients must add up.
  compare(backend, {"cutting and joining",
                    {draw()},
                    [](const Tensors& in) {
                      const Tensor tall = join_rows({take_rows(in[0], 4, 3), in[0], take_rows(in[0], 0, 2)});
                      return join_columns({take_columns(tall, 3, 2), tall});
                    },
                    [](const Matrices& in) {
                      return tabulate(12, 7,
                                      [&](int64_t r, int64_t c) { return in[0]((r + 4) % 7, (c + 3) % 5); });
                    }});
}

}  // namespace

void add_network_checks(Suite& suite) {
  suite.insert(suite.end(), {{"edge networks", check_edge_networks},
                             {"edge networks: NaN and refusals", check_network_edge_cases},
                             {"triplets", check_triplets},
                             {"log-softmax", check_log_softmax},
                             {"formulas and parts", check_formulas}});
}

}  // namespace napgnn::test
