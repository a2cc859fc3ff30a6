// The rules at the edges, each with its answer worked out directly.

#include <algorithm>
#include <numeric>

#include "ops/attention.hpp"
#include "ops/dense.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/graphs.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

constexpr Reducer kReducers[] = {Reducer::kSum, Reducer::kMean, Reducer::kMax, Reducer::kMin};
constexpr int64_t kHubDegree = 2500;

Tensor column(Backend& backend, const Floats& values) {
  return Tensor(backend, std::ssize(values), 1, values).require_gradient();
}

Floats gradient_of(const Tensor& tensor) { return tensor.gradient().take().to_host(); }

struct StarResult {
  Floats weights, d_logits;
};

/// One receiver, with the logits as keys of width 1. The weights are read off as the gradient of the values.
/// All heads get the same logits, and the last one is returned.
StarResult attend_star(Backend& backend, Weighting weighting, const Floats& logits, int64_t heads) {
  const int64_t count = std::ssize(logits);
  Input keys(count, heads);
  for (int64_t i = 0; i < count * heads; ++i) keys.values[i] = logits[i / heads];
  Random random(1);
  const Tensor k = keys.on(backend).require_gradient();
  const Tensor v = normal_input(random, count, heads).on(backend).require_gradient();
  Tape tape;
  tape.backward(attention(star_edges(count).on(backend), Tensor::filled(backend, 1, heads, 1), k, v,
                          {.weighting = weighting, .heads = heads}));
  const auto last_head = [&](const Floats& all) {
    Floats values(count);
    for (int64_t i = 0; i < count; ++i) values[i] = all[(i + 1) * heads - 1];
    return values;
  };
  return {last_head(gradient_of(v)), last_head(gradient_of(k))};
}

bool all_finite(const Floats& values) {
  return std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); });
}

void check_no_neighbors(Backend& backend) {
  const Graph graph = EdgeList{"", 2, 2}.on(backend);
  const auto expect_zeros = [&](const std::function<Tensor(const Tensor&)>& aggregate) {
    const Tensor x = column(backend, {-3, 5});
    Tape tape;
    const Tensor out = aggregate(x);
    tape.backward(out);
    expect_close("output with no neighbours", out.to_host(), {0, 0}, 0);
    expect_close("gradient with no neighbours", gradient_of(x), {0, 0}, 0);
  };
  for (const Reducer reducer : kReducers)
    expect_zeros([&](const Tensor& x) { return pool(graph, reducer, x); });
  for (const WeightingTraits& traits : kWeightings) {
    expect_zeros([&](const Tensor& x) { return attention(graph, x, x, x, {.weighting = traits.id}); });
  }
}

void check_equal_logits(Backend& backend) {
  for (const int64_t heads : {1, 4}) {
    for (const int64_t count : {int64_t{1}, int64_t{7}, int64_t{37}, kHubDegree}) {
      const StarResult result = attend_star(backend, Weighting::kNap, Floats(count, 10000.1F), heads);
      expect_close("weights of equal logits", result.weights, Doubles(count, 0), 0);
      expect(all_finite(result.d_logits), "finite gradients for equal logits");
    }
  }
  // Equal keys must give equal logits, wherever an edge falls within a vector or a warp.
  Random random(2);
  for (const int64_t width : {6, 16, 32, 128}) {
    const Graph graph = EdgeList{"", 1, 1, std::vector<int32_t>(37), std::vector<int32_t>(37)}.on(backend);
    const Tensor x = normal_input(random, 1, width, 30).on(backend);
    expect_close("output for equal keys", attention(graph, x, x, x, {.heads = 2}).to_host(),
                 Doubles(width, 0), 0);
  }
}

/// With no epsilon the weights of two neighbours are exactly -1 and 1, so the logits have no gradient.
void check_two_close_logits(Backend& backend) {
  const Graph graph = star_edges(2).on(backend);
  for (const float gap : {3e-5F, 7e-4F, 1.3e-3F, 0.011F}) {
    const Tensor logits = column(backend, {0.3F, 0.3F + gap});
    Tape tape;
    tape.backward(segment_attention(graph, logits, column(backend, {17.3F, -5.9F}), {.epsilon = 1e-30F}));
    expect_close("the gradient of two close logits", gradient_of(logits), {0, 0}, 1e-6);
  }
}

void check_large_logits(Backend& backend) {
  const double unit = 1 / std::sqrt(2.0 / 3 + 1e-6);
  for (const int64_t heads : {1, 4}) {
    for (const int64_t repeats : {int64_t{1}, kHubDegree / 3}) {
      Floats logits;
      Doubles expected;
      for (int64_t i = 0; i < 3 * repeats; ++i) {
        logits.push_back(static_cast<float>(10000 + i % 3));
        expected.push_back(static_cast<double>(i % 3 - 1) * unit);
      }
      expect_close("logits near 10000", attend_star(backend, Weighting::kNap, logits, heads).weights,
                   expected, 1e-6);
    }
    const StarResult huge = attend_star(backend, Weighting::kSoftmax, {-3e38F, 3e38F, 1e30F, 3e38F}, heads);
    expect_close("softmax of huge logits", huge.weights, {0, 0.5, 0, 0.5}, 1e-7);
    expect(all_finite(huge.d_logits), "finite gradients for huge logits");
  }
}

/// A single pass meets these before it knows the row's center.
void check_odd_first_logits(Backend& backend) {
  Random random(3);
  Floats logits = normal_input(random, kHubDegree, 1).values;
  logits[0] = 1e4F;
  const double mean = std::accumulate(logits.begin(), logits.end(), 0.0) / kHubDegree;
  double variance = 0;
  for (const float logit : logits) variance += (logit - mean) * (logit - mean) / kHubDegree;
  Floats first_only(kHubDegree, 0);
  first_only[0] = 1;
  const Graph star = star_edges(kHubDegree).on(backend);
  expect_close("the weight of an outlier",
               segment_attention(star, column(backend, logits), column(backend, first_only), {}).to_host(),
               {(1e4 - mean) / std::sqrt(variance)}, 1e-4);

  Floats masked(kHubDegree, -INFINITY);
  masked.back() = 3;
  expect_close("softmax of masked logits",
               segment_attention(star, column(backend, masked), column(backend, logits),
                                 {.weighting = Weighting::kSoftmax})
                   .to_host(),
               {logits.back()}, 1e-6);
}

/// A lone edge's weight does not depend on its logit, and those of two close ones hardly do.
void check_queries_of_short_rows(Backend& backend) {
  for (const Floats& keys : {Floats{7.3F}, Floats{7.3F, 7.3007F}}) {
    const Tensor q = column(backend, {0.9F});
    Floats values = {17.3F, -5.9F};
    values.resize(keys.size());
    Tape tape;
    tape.backward(attention(star_edges(std::ssize(keys)).on(backend), q, column(backend, keys),
                            column(backend, values), {.epsilon = 1e-30F}));
    expect_close("the query's gradient in a short row", gradient_of(q), {0}, 1e-6);
  }
}

void check_ties(Backend& backend) {
  for (const int64_t count : {int64_t{5}, kHubDegree}) {
    for (const float sign : {1.F, -1.F}) {
      Floats values(count, -2 * sign);
      Doubles shares(count, 0);
      for (const int64_t winner : {int64_t{0}, int64_t{1}, count - 2, count - 1}) {
        values[winner] = -sign;
        shares[winner] = 0.25;
      }
      const Tensor x = column(backend, values);
      Tape tape;
      const Tensor out = pool(star_edges(count).on(backend), sign > 0 ? Reducer::kMax : Reducer::kMin, x);
      tape.backward(out);
      expect_close("the tied winner", out.to_host(), {-sign}, 0);
      expect_close("shares of ties", gradient_of(x), shares, 0);
    }
  }
}

void check_nan(Backend& backend) {
  for (const int64_t count : {int64_t{3}, kHubDegree}) {
    const Graph graph = star_edges(count).on(backend);
    const Tensor ones = Tensor::filled(backend, count, 1, 1);
    const Tensor q = column(backend, {1});
    for (const int64_t place : {int64_t{0}, count / 2, count - 1}) {
      Floats values(count, 1);
      values[place] = NAN;
      const Tensor x = column(backend, values);
      for (const Reducer reducer : kReducers)
        expect_close("NaN pooled", pool(graph, reducer, x).to_host(), {NAN}, 0);
      for (const WeightingTraits& traits : kWeightings) {
        expect_close("NaN key", attention(graph, q, x, ones, {.weighting = traits.id}).to_host(), {NAN}, 0);
        expect_close("NaN value", attention(graph, q, ones, x, {.weighting = traits.id}).to_host(), {NAN}, 0);
      }
    }
  }
}

void check_parallel_edges(Backend& backend) {
  const Graph graph = EdgeList{"", 2, 1, {0, 1, 0}, {0, 0, 0}}.on(backend);
  const Tensor x = column(backend, {4, 1});
  expect_close("sum", pool(graph, Reducer::kSum, x).to_host(), {9}, 0);
  expect_close("mean", pool(graph, Reducer::kMean, x).to_host(), {3}, 1e-7);
  // The logits 4, 1, 4 have the mean 3 and the variance 2, so the weights are (1, -2, 1) / sqrt(2).
  expect_close("nap", attention(graph, column(backend, {1}), x, x, {}).to_host(), {6 / std::sqrt(2.0)}, 1e-6);
}

void check_refusals(Backend& backend) {
  expect_refusal([&] { EdgeList{"", 3, 3, {0, 3}, {1, 1}}.on(backend); }, "edge 1 has sender 3; there are 3");
  expect_refusal([&] { EdgeList{"", 3, 3, {0}, {-1}}.on(backend); }, "edge 0 has receiver -1");
  expect_refusal([&] { EdgeList{"", 3, 3, {0}, {}}.on(backend); }, "1 senders for 0 receivers");
  const Graph graph = random_edges(4, 4, 9, 1).on(backend);
  const Tensor x = Tensor::filled(backend, 4, 6, 0);
  expect_refusal([&] { attention(graph, x, x, x, {.heads = 4}); },
                 "attention: 4 heads do not divide the width 6");
  expect_refusal([&] { attention(graph, x, x, x, {.epsilon = 0}); }, "epsilon is 0");
  expect_refusal([&] { segment_pool(graph, Reducer::kSum, x); }, "messages is [4, 6]; expected [9, 6]");
  expect_refusal([&] { pool(graph, Reducer::kSum, x, {.weights = column(backend, Floats(9))}); },
                 "requires a gradient");
  expect_refusal([&] { pool(Graph::segments(backend, 1, {}), Reducer::kSum, x); }, "use segment_pool");
  expect_refusal([&] { linear(x, Tensor(backend, 2, 5)); }, "linear: weight is [2, 5]; expected [2, 6]");
  expect_refusal([&] { Tape().backward(x); }, "depends on nothing that requires a gradient");
}

}  // namespace

void add_edge_case_checks(Suite& suite) {
  suite.insert(suite.end(), {{"no neighbours", check_no_neighbors},
                             {"equal logits", check_equal_logits},
                             {"two close logits", check_two_close_logits},
                             {"large logits", check_large_logits},
                             {"odd first logits", check_odd_first_logits},
                             {"queries of short rows", check_queries_of_short_rows},
                             {"ties", check_ties},
                             {"NaN", check_nan},
                             {"parallel edges", check_parallel_edges},
                             {"refusals", check_refusals}});
}

}  // namespace napgnn::test
