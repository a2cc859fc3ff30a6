// Properties of the whole model, for the variants that the reference program's cases leave out too.

#include <algorithm>
#include <numeric>

#include "core/names.hpp"
#include "cpu/cpu.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "datasets/generators/clrs/sparse.hpp"
#include "ops/tape.hpp"
#include "reasoning/hinted/inference.hpp"
#include "reasoning/hinted/loss.hpp"
#include "reasoning/plain_reasoner.hpp"
#include "suite/compare.hpp"
#include "support/catch.hpp"

namespace napgnn::test {
namespace {

using namespace reasoning;

Samples samples_of(const std::string& name, int size, int64_t count, double edge_probability = 0.7) {
  return clrs::Generator(recipe_named(*parse_generator_name(name)),
                         {{size}, {.edge_probabilities = {edge_probability}}, {.permutations = true}})
      .first(5, count);
}

/// Biases are random too, so that no relu sits on its kink.
HintedReasoner small_model(const Samples& set, Config config, int threads = 1) {
  config.dim = 6;
  config.heads = 2;
  config.triplet_features = 3;
  config.sparse = set.samples.front().sparse();
  HintedReasoner model(*make_cpu_backend(threads), config, {{set.algorithm, set.probes}}, {.seed = 1});
  Random random(2);
  for (const Parameter& parameter : model.parameters().list()) {
    if (parameter.name.ends_with(".b"))
      parameter.value.assign(normal_input(random, 1, parameter.value.size(), 0.3).values);
  }
  return model;
}

float loss_of(const HintedReasoner& model, const Samples& set, const Noise& noise = {}) {
  return training_loss(model, 0, set.samples, noise).to_host()[0];
}

/// Of all the parameters, in their order.
std::vector<float> gradient_of(const HintedReasoner& model, const Samples& set, const Noise& noise = {}) {
  Tape tape;
  tape.backward(training_loss(model, 0, set.samples, noise));
  std::vector<float> all;
  for (const Parameter& parameter : model.parameters().list()) {
    std::vector<float> part = parameter.value.gradient().take().to_host();
    part.resize(parameter.value.size());
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

void move_along(const HintedReasoner& model, const std::vector<float>& direction, double distance) {
  auto next = direction.begin();
  for (const Parameter& parameter : model.parameters().list()) {
    std::vector<float> values = parameter.value.to_host();
    for (float& value : values) value += static_cast<float>(distance * *next++);
    parameter.value.assign(values);
  }
}

/// Along the gradient itself the slope is its norm, which float32 differences resolve well. This finds a
/// wrong factor, but not a missing gradient.
void check_norm(const HintedReasoner& model, const Samples& set, const Noise& noise) {
  const std::vector<float> gradient = gradient_of(model, set, noise);
  const double squares = std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0);
  const double rise = 2e-4 * loss_of(model, set, noise);
  move_along(model, gradient, rise / squares);
  const double above = loss_of(model, set, noise);
  move_along(model, gradient, -2 * rise / squares);
  CHECK(std::abs((above - loss_of(model, set, noise)) / (2 * rise) - 1) < 0.02);
}

/// The slope of the loss along a random direction in one parameter.
struct Slope {
  std::string parameter;
  double by_gradient, by_differences;
  double uncertainty;  ///< Of the differences.

  bool allows(double slope) const { return std::abs(slope - by_differences) <= uncertainty; }
};

std::vector<Slope> slopes_of(const HintedReasoner& model, const Samples& set, const Noise& noise) {
  constexpr double kStep = 1e-3;
  constexpr double kRounding = 1e-6;  // Of the loss, relative to its size.
  const std::vector<float> gradient = gradient_of(model, set, noise);
  const double center = loss_of(model, set, noise);
  Random random(3);
  std::vector<Slope> slopes;
  auto next = gradient.begin();
  for (const Parameter& parameter : model.parameters().list()) {
    const std::vector<float> start = parameter.value.to_host();
    const std::vector<float> direction = normal_input(random, 1, parameter.value.size()).values;
    const auto one_sided = [&](double step) {
      std::vector<float> moved = start;
      for (size_t i = 0; i < moved.size(); ++i) moved[i] += static_cast<float>(step * direction[i]);
      parameter.value.assign(moved);
      return (loss_of(model, set, noise) - center) / step;
    };
    const double right = one_sided(kStep);
    const double left = one_sided(-kStep);
    parameter.value.assign(start);
    // A relu or a maximum may switch within the step. The two sides then differ, and bound the true slope.
    const double mean = (right + left) / 2;
    slopes.push_back({parameter.name, std::inner_product(direction.begin(), direction.end(), next, 0.0), mean,
                      std::abs(right - left) + 0.02 * std::abs(mean) + kRounding * center / kStep});
    next += parameter.value.size();
  }
  return slopes;
}

void check_slopes(const Samples& set, const Config& config, const Noise& noise = {}) {
  CAPTURE(set.source, config.processor, config.aggregator, config.hints);
  const HintedReasoner model = small_model(set, config);
  const std::vector<Slope> slopes = slopes_of(model, set, noise);
  for (const Slope& slope : slopes) {
    CAPTURE(slope.parameter, slope.by_gradient, slope.by_differences, slope.uncertainty);
    CHECK(slope.allows(slope.by_gradient));
  }
  // The differences are sharp enough that most of the gradients would be missed if they were left out.
  const auto would_be_missed = [](const Slope& slope) { return !slope.allows(0); };
  CHECK(2 * std::count_if(slopes.begin(), slopes.end(), would_be_missed) > std::ssize(slopes));
  check_norm(model, set, noise);
}

void compare_reasoner(const Samples& set, const Config& config) {
  CAPTURE(set.source, config.processor, config.aggregator, config.hints);
  const HintedReasoner model = small_model(set, config);
  CHECK_NOTHROW(compare_model(
      "the loss", model.parameters().list(),
      [&] { return training_loss(model, 0, set.samples, {.gumbel = false}); },
      [&](const Weights& weights) {
        return Matrix(1, 1, {plain_reasoner_loss(weights, model.config(), set)});
      },
      1e-4));
  check_norm(model, set, {});
}

void check_close(const std::vector<float>& actual, const std::vector<float>& expected) {
  CHECK_NOTHROW(expect_close("values", actual, {expected.begin(), expected.end()}, 2e-5));
}

}  // namespace

TEST_CASE("the loss and every gradient match a plain float64 reasoner") {
  const Samples paths = samples_of("clrs:bellman_ford", 5, 2);
  for (const ProcessorKind& kind : processors()) {
    if (kind.is_hinted())
      compare_reasoner(paths,
                       {kind.name, kind.family == ProcessorKind::Family::kMessages ? "max" : "softmax"});
  }
  for (const MessageAggregator& aggregator : message_aggregators())
    compare_reasoner(paths, {"mpnn", aggregator.name});
  for (const HintUse& use : hint_uses()) compare_reasoner(paths, {.hints = use.name});
  // Between them: every type and location, ignored cells, and a permutation.
  for (const char* name : {"clrs:floyd_warshall", "clrs:lcs_length", "clrs:insertion_sort", "clrs:bridges",
                           "clrs:segments_intersect"})
    compare_reasoner(samples_of(name, 4, 2), {});
}

// What the plain reasoner lacks: teacher forcing, Sinkhorn's noise, sparse mode, and an input that changes.
TEST_CASE("each parameter's gradient matches finite differences") {
  check_slopes(samples_of("clrs:bellman_ford", 5, 2), {}, {.teacher_forcing = 0.5});
  for (const char* name : {"clrs:insertion_sort", "salsa:fast_mis", "salsa:dijkstra"})
    check_slopes(samples_of(name, 4, 2), {});
}

TEST_CASE("a sample's logits do not depend on its batch") {
  for (const char* name : {"clrs:dijkstra", "clrs:quicksort", "salsa:bfs", "salsa:eccentricity"}) {
    CAPTURE(name);
    const Samples set = samples_of(name, 6, 5, 0.5);
    const auto differ = [](const Sample& a, const Sample& b) { return a.length != b.length; };
    REQUIRE(std::adjacent_find(set.samples.begin(), set.samples.end(), differ) != set.samples.end());
    const HintedReasoner model = small_model(set, {});
    const std::vector<Answer> together = output_logits(model, 0, set.samples);
    for (size_t b = 0; b < together.size(); ++b)
      check_close(together[b].back(), output_logits(model, 0, {&set.samples[b], 1})[0].back());
  }
}

TEST_CASE("on complete graphs sparse mode is dense mode") {
  const Samples dense = samples_of("clrs:dijkstra", 5, 3, 1);
  Samples sparse = dense;
  for (Sample& sample : sparse.samples) clrs::make_sparse("dijkstra", sparse.probes, sample);
  for (const Config& config : {Config{}, Config{"gatv2", "softmax"}})
    check_close(gradient_of(small_model(sparse, config), sparse),
                gradient_of(small_model(dense, config), dense));
}

TEST_CASE("in one step, sparse mode gives pgn's logits on the edges") {
  Samples dense = samples_of("clrs:bellman_ford", 7, 1, 0.6);
  dense.samples[0].length = 2;
  Samples sparse = dense;
  const Sample& sample = sparse.samples[0];
  clrs::make_sparse("bellman_ford", sparse.probes, sparse.samples[0]);
  REQUIRE(sample.num_edges() < 40);
  const std::vector<float> all = output_logits(small_model(dense, {"pgn"}), 0, dense.samples)[0].back();
  std::vector<float> on_edges;
  for (int64_t i = 0; i < 7; ++i) {
    for (int64_t e = sample.offsets[i]; e < sample.offsets[i + 1]; ++e)
      on_edges.push_back(all[7 * i + sample.neighbors[e]]);
  }
  check_close(output_logits(small_model(sparse, {"pgn"}), 0, sparse.samples)[0].back(), on_edges);
}

TEST_CASE("any number of threads gives the same bits") {
  const Samples set = samples_of("clrs:bellman_ford", 12, 16);
  CHECK_NOTHROW(expect_same_bits("the gradient", gradient_of(small_model(set, {}, 1), set),
                                 gradient_of(small_model(set, {}, 3), set)));
}

TEST_CASE("hints return as the options say") {
  const Samples set = samples_of("clrs:dijkstra", 5, 3);
  const auto with = [&](const char* feedback) { return small_model(set, {.hint_feedback = feedback}); };
  const auto logits = [](const HintedReasoner& model, const Samples& of) {
    return output_logits(model, 0, of.samples);
  };
  CHECK(loss_of(with("hard"), set) != loss_of(with("soft"), set));
  CHECK(loss_of(with("hard_on_eval"), set) == loss_of(with("soft"), set));
  CHECK(logits(with("hard_on_eval"), set) == logits(with("hard"), set));
  CHECK(loss_of(with("hard_discrete"), set) == loss_of(with("hard"), set));
  CHECK(gradient_of(with("hard_discrete"), set) != gradient_of(with("hard"), set));
  CHECK(loss_of(with("hard"), set, {.teacher_forcing = 1}) ==
        loss_of(with("soft"), set, {.teacher_forcing = 1}));

  const int64_t distances = find_probe(set.probes, "d");
  Samples later = set;
  std::fill(later.samples[0].values[distances].begin() + 5, later.samples[0].values[distances].end(), 9.F);
  CHECK(logits(with("soft"), later) == logits(with("soft"), set));
  Samples first = set;
  first.samples[0].values[distances][0] = 9;
  CHECK(logits(with("soft"), first) != logits(with("soft"), set));
  const HintedReasoner blind = small_model(set, {.hints = "decoded_only"});
  CHECK(logits(blind, first) == logits(blind, set));
}

TEST_CASE("a forced step reads the true frame that it follows") {
  // With no path from one hidden state to the next, forced steps are separate samples of two frames.
  Samples set = samples_of("clrs:minimum", 4, 1);
  const HintedReasoner model = small_model(set, {"mpnn"});
  for (const Parameter& parameter : model.parameters().list()) {
    std::vector<float> values = parameter.value.to_host();
    if (parameter.value.rows() > 6)
      std::fill_n(&values[6 * parameter.value.cols()], 6 * parameter.value.cols(), 0.F);
    if (parameter.name == "min_dec_linear.w") std::fill(values.begin(), values.end(), 0.F);
    parameter.value.assign(values);
  }
  Samples pieces = {.probes = set.probes};
  for (int64_t t = 0; t < 3; ++t) {
    Sample& piece = pieces.samples.emplace_back(set.samples[0]);
    piece.length = 2;
    for (size_t i = 0; i < set.probes.size(); ++i) {
      const int64_t cells = piece.cells(set.probes[i]);
      const auto start = set.samples[0].values[i].begin();
      if (set.probes[i].per_frame) piece.values[i].assign(start + t * cells, start + (t + 2) * cells);
    }
  }
  check_close({loss_of(model, set, {.teacher_forcing = 1})}, {loss_of(model, pieces)});
}

TEST_CASE("a step that cannot fit in memory is refused") {
  Samples set = samples_of("clrs:bfs", 4, 1);
  set.samples[0].num_nodes = 1000000;
  CHECK_THROWS_WITH(small_model(set, {}).predict({set.algorithm, set.probes}, set.samples),
                    Mentions("a step on 1000000 nodes takes about"));
}

TEST_CASE("hints settle when the masks hold and the pointers stop converging") {
  // Each step gives a mask of one cell, and moves that many of five pointers.
  const auto steps_to_settle = [](const std::vector<std::pair<float, int>>& steps) {
    Settling settling({{kNodeMask}, {kNodePointer}, {kNodeScalar}});
    std::vector<float> pointers(5);
    int taken = 0;
    for (const auto& [mask, moves] : steps) {
      for (int i = 0; i < moves; ++i) ++pointers[i];
      if (settling.settled_by({{mask}, pointers, {static_cast<float>(++taken)}})) return taken;
    }
    return 0;
  };
  CHECK(steps_to_settle({{0, 0}, {1, 2}, {1, 0}, {1, 0}, {1, 0}}) == 4);
  CHECK(steps_to_settle({{1, 0}, {1, 4}, {1, 3}, {1, 1}, {1, 2}, {1, 0}}) == 5);
  CHECK(steps_to_settle({{0, 0}, {0, 0}, {1, 0}, {1, 0}, {0, 0}}) == 0);
}

TEST_CASE("weights start as the protocols say") {
  const Samples set = samples_of("clrs:dijkstra", 4, 1);
  const HintedReasoner model(*make_cpu_backend(1), {.dim = 64}, {{"dijkstra", set.probes}}, {});
  const auto values = [&](const char* name) {
    return find_named(model.parameters().list(), "weight", name).value.to_host();
  };
  const auto deviation = [&](const char* name) {
    const std::vector<float> w = values(name);
    constexpr double kOfCutNormal = 0.8796;
    return std::sqrt(std::inner_product(w.begin(), w.end(), w.begin(), 0.0) / static_cast<double>(w.size())) /
           kOfCutNormal;
  };
  CHECK(std::abs(deviation("mpnn_aggr.linear.w") * std::sqrt(128) - 1) < 0.03);
  CHECK(std::abs(deviation("d_enc_linear.w") * 8 - 1) < 0.25);
  CHECK(std::abs(deviation("A_enc_linear.w") - 1) < 0.25);
  CHECK(values("mpnn_aggr.linear_16.b") == std::vector<float>(64, -3));
}

}  // namespace napgnn::test
