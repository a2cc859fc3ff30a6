// Streams, splits, rewrites, scores, and the tracing interface.

#include <algorithm>
#include <cmath>

#include "datasets/generators/clrs/score.hpp"
#include "datasets/generators/salsa/salsa.hpp"
#include "generators/samples.hpp"
#include "support/catch.hpp"

namespace napgnn::test {
namespace {

using clrs::Part;
using Floats = std::vector<float>;

bool near(double a, double b) { return std::abs(a - b) < 1e-12; }

Probe output(const char* name, ProbeKind kind) { return {kind, name, Stage::kOutput}; }

Sample sample_of(int64_t num_nodes, std::vector<Floats> values, int64_t length = 1) {
  return {.num_nodes = num_nodes, .length = length, .values = std::move(values)};
}

double metric(ProbeType type, const Floats& truth, const Floats& predicted) {
  clrs::Tally tally(type);
  tally.add(truth, predicted);
  return tally.metric();
}

/// Runs `body` between a sound start and a sound end.
void trace_with(const std::function<void(Trace&, int size)>& body) {
  const auto run = [&](Trace& trace, Draws& /*random*/, int size) {
    trace.start(size);
    body(trace, size);
    trace.output("answer", kOneNode, 0, "");
  };
  clrs::Generator(clrs::recipe_of({.name = "mine", .run = run}), {.sizes = {3}}).first(1, 1);
}

}  // namespace

TEST_CASE("draws are those of NumPy's RandomState") {
  Draws random(42);
  CHECK(random.uniform() == 0.3745401188473625);
  CHECK(random.below(1) == 0);
  CHECK(random.uniform() == 0.9507143064099162);
  CHECK(Draws(42).permutation(10) == std::vector{8, 1, 5, 0, 7, 2, 9, 4, 3, 6});
  CHECK(Draws(42).coins(5, 0.5) == std::vector{0, 1, 1, 1, 0});
  CHECK(Draws(42).coins(5, 0.9) == std::vector{1, 0, 1, 1, 1});
  CHECK_THROWS_WITH(random.below(0), Mentions("the bound is 0"));
}

TEST_CASE("a batch of the endless stream depends on its seed and step alone") {
  for (const char* name : {"clrs:dijkstra", "salsa:dijkstra"}) {
    const clrs::GeneratorOptions options = {.sizes = {4, 7, 11}, .rewrites = {.random_pos = true}};
    const clrs::Generator running = generator_of(name, options);
    const Samples earlier = running.batch(5, 4, 16);
    const Samples batch = running.batch(5, 7, 16);
    CHECK((batch.samples == generator_of(name, options).batch(5, 7, 16).samples));
    CHECK((batch.samples != earlier.samples));
    CHECK((batch.samples != running.batch(6, 7, 16).samples));
    CHECK((batch.samples[0] != batch.samples[1]));
    const auto has_seven = [](const Sample& sample) { return sample.num_nodes == 7; };
    CHECK(std::all_of(batch.samples.begin(), batch.samples.end(), has_seven) == !running.recipe().sparse);
  }
}

TEST_CASE("the splits are the benchmark's") {
  const auto split = [](const char* name, Part part) {
    const clrs::StoredSplit stored = clrs::canonical_split(generator_of(name).recipe(), part);
    return std::vector<int64_t>{stored.samples, stored.options.sizes.back(), stored.seed};
  };
  CHECK(split("clrs:minimum", Part::kTrain) == std::vector<int64_t>{1000, 16, 1});
  CHECK(split("clrs:minimum", Part::kVal) == std::vector<int64_t>{2048, 16, 2});
  CHECK(split("clrs:find_maximum_subarray_kadane", Part::kTest) == std::vector<int64_t>{1024, 64, 3});
  CHECK(split("clrs:bfs", Part::kTest) == std::vector<int64_t>{32, 64, 3});
  CHECK(split("salsa:bfs", Part::kTrain) == std::vector<int64_t>{10000, 16, 1});

  for (const clrs::Recipe& recipe : clrs::recipes()) {
    CAPTURE(recipe.name);
    const clrs::Generator train(recipe, clrs::generalist_split(recipe, Part::kTrain).options);
    const clrs::Generator test(recipe, clrs::generalist_split(recipe, Part::kTest).options);
    REQUIRE(train.probes().size() == test.probes().size());
    for (int step = 0; step < 5; ++step)
      CHECK_NOTHROW(check_sample("", train.probes(), train.batch(1, step, 1).samples[0]));
    const bool thin =
        recipe.name == "bridges" || recipe.name == "articulation_points" || recipe.name == "mst_kruskal";
    if (recipe.edge_probability > 0)
      CHECK(near(train.options().sampler.edge_probabilities.back(), thin ? 0.45 : 0.9));
    CHECK(train.options().sizes.back() == (recipe.name.ends_with("matcher") ? 20 : 16));
    CHECK((train.options().rewrites.random_pos && !test.options().rewrites.random_pos));
  }
}

TEST_CASE("random positions are the separate draws, sorted within each string") {
  const Samples set = generator_of("clrs:lcs_length", {.sizes = {5}}).first(1, 1);
  Sample sample = set.samples[0];
  Draws positions(42);
  clrs::Rewriter(set.probes, {.random_pos = true}, true).apply(sample, positions);
  const std::vector<double> draws = Draws(42).uniforms(5);  // 0.37, 0.95, 0.73 | 0.60, 0.16
  const std::vector<double> expected = {draws[0], draws[2], draws[1], draws[4], draws[3]};
  CHECK(sample.values[0] == Floats(expected.begin(), expected.end()));
  sample.values[0] = set.samples[0].values[0];
  CHECK((sample == set.samples[0]));
}

TEST_CASE("a predecessor becomes an input just where it never changes") {
  int rewritten = 0;
  for (const clrs::Recipe& recipe : clrs::recipes()) {
    CAPTURE(recipe.name);
    const Samples plain = clrs::Generator(recipe, {}).first(1, 1);
    const int64_t hint = find_probe(plain.probes, "pred_h");
    if (hint < 0) continue;
    const Sample& sample = plain.samples[0];
    const Floats& frames = sample.values[hint];
    const bool constant = std::equal(frames.begin() + sample.num_nodes, frames.end(), frames.begin());
    const Samples set =
        clrs::Generator(recipe, {.rewrites = {.pred_as_input = true, .drop_hints = true}}).first(1, 1);
    const int64_t pred = find_probe(set.probes, "pred");
    REQUIRE((pred >= 0 && set.probes[pred].stage == Stage::kInput) == constant);
    CHECK(set.samples[0].length == sample.length);
    CHECK(find_probe(set.probes, "pred_h") < 0);
    if (constant)
      CHECK(set.samples[0].values[pred] == Floats(frames.begin(), frames.begin() + sample.num_nodes));
    rewritten += constant;
  }
  CHECK(rewritten == 11);
}

TEST_CASE("an order becomes a cycle and its first node, which are scored as one pointer") {
  const clrs::Rewriter rewriter({output("pred", kNodeOrder)}, {.permutations = true}, false);
  Sample truth = sample_of(4, {{2, 1, 1, 0}});  // 1, 2, 0, 3
  Draws unused(0);
  rewriter.apply(truth, unused);
  REQUIRE(truth.values == std::vector<Floats>{{2, 3, 1, 0}, {1}});
  CHECK(rewriter.probes()[0].type == ProbeType::kPermutationPointer);
  CHECK(rewriter.probes()[1].name == "pred_mask");

  clrs::Score score(rewriter.probes());
  score.add(truth, {{2, 3, 1, 0}, {0}});  // The right cycle, opened at the wrong node.
  CHECK(score.outputs().size() == 1);
  CHECK(score.overall() == 0.5);
}

TEST_CASE("each type has its metric") {
  CHECK(near(metric(ProbeType::kMask, {1, 1, 1, 0, 0, -1}, {1, 0, 0, 1, 0, 1}), 0.4));
  CHECK(metric(ProbeType::kMask, {0, 0}, {0, 0}) == 1);
  CHECK(metric(ProbeType::kMask, {1, 0}, {0, 0}) == 0);
  CHECK(metric(ProbeType::kMask, {0, 0}, {1, 0}) == 0);
  CHECK(metric(ProbeType::kMask, {1, 0}, {0, 1}) == 0);
  CHECK(metric(ProbeType::kCategorical, {2, -1, 0}, {2, 3, 1}) == 0.5);
  CHECK(metric(ProbeType::kPointer, {0, 0, 1, 2}, {0, 0, 1, 1}) == 0.75);
  CHECK(metric(ProbeType::kScalar, {-1, 2}, {1, 2}) == 2);
}

TEST_CASE("a score pools its cells, and weighs a hint's frames by their samples") {
  clrs::Score score(
      {output("set", kNodeMask), output("node", kOneNode), {kNodeMask, "h", Stage::kHint, "", true}});
  score.add(sample_of(2, {{1, 1}, {0}, {0, 0, 1, 1, 1, 0}}, 3), {{1, 1}, {0}, {9, 9, 1, 1, 0, 0}});
  score.add(sample_of(2, {{1, 0}, {0}, {0, 0, 1, 0}}, 2), {{0, 0}, {1}, {9, 9, 0, 0}});
  CHECK(near(score.outputs()[0].value, 0.8));  // The samples' own F1 are 1 and 0.
  CHECK(near(score.overall(), (0.8 + 0.5) / 2));
  CHECK(near(score.hints()[0].value, (2 * 0.8 + 0) / 3));
  CHECK_THROWS_WITH(score.add(sample_of(2, {{1, 0}, {0}, {0, 0}}), {{0, 0}, {}, {}}),
                    Mentions("'node' has 0 values"));
}

TEST_CASE("logits harden to the first greatest, among a sparse node's own edges") {
  Sample sample = sample_of(3, {});
  CHECK(harden(kNodeMask, sample, Floats{-1, 0, 0.1F}) == Floats{0, 0, 1});
  CHECK(harden(kOneNode, sample, Floats{1, 2, 2}) == Floats{1});
  CHECK(harden(categorical(Location::kNode, 2), sample, Floats{0, 1, 1, 0, 3, 3}) == Floats{1, 0, 0});
  CHECK(harden(kNodePointer, sample, Floats{0, 0, 1, 5, 0, 0, 0, 2, 1}) == Floats{2, 0, 1});
  sample.offsets = {0, 2, 3, 5};
  sample.neighbors = {0, 2, 1, 0, 2};
  CHECK(harden(kNodePointer, sample, Floats{0, 1, -9, 4, 4}) == Floats{2, 1, 0});
  CHECK_THROWS_WITH(harden(kNodePointer, sample, Floats(9)), Mentions("9 logits; expected 5"));
}

TEST_CASE("SALSA's metrics are averaged over graphs, not pooled") {
  salsa::Score masks({output("inmis", kNodeMask)});
  masks.add(sample_of(2, {{1, 0}}), {{1, 0}});
  masks.add(sample_of(4, {{1, 0, 1, 0}}), {{1, 1, 0, 1}});
  const std::vector<clrs::NamedScore> metrics = masks.metrics();
  CHECK((metrics[0].name == "node_accuracy" && metrics[0].value == 0.625));
  CHECK((metrics[1].name == "node_f1" && near(metrics[1].value, 0.7)));
  CHECK((metrics[2].name == "graph_accuracy" && metrics[2].value == 0.5));

  salsa::Score scalars({output("eccentricity", kGraphScalar)});
  scalars.add(sample_of(2, {{3}}), {{3.25F}});
  scalars.add(sample_of(2, {{3}}), {{3.75F}});
  CHECK(scalars.metrics()[0].value == 0.3125);
  CHECK(scalars.metrics()[1].value == 0.5);
}

TEST_CASE("a size that cannot work is refused at once, with the reason") {
  const auto make = [](const char* name, int size, clrs::SamplerOptions sampler = {}) {
    generator_of(name, {{size}, std::move(sampler)});
  };
  CHECK_THROWS_WITH(make("clrs:strongly_connected_components", 3), Mentions("needs at least 4"));
  CHECK_THROWS_WITH(make("clrs:kmp_matcher", 16, {.longest_pattern = 8}),
                    Mentions("longer than the pattern"));
  CHECK_THROWS_WITH(make("clrs:graham_scan", 50000), Mentions("every triple"));
  CHECK_THROWS_WITH(make("salsa:bfs", 8, {.family = clrs::GraphFamily::kWattsStrogatz}),
                    Mentions("8 neighbours"));
  CHECK_THROWS_WITH(make("clrs:bfs", 8, {.edge_probabilities = {1.5}}), Mentions("probability is 1.5"));
  CHECK_THROWS_WITH(make("clrs:bfs", INT32_MAX), Mentions("32-bit floats"));
  CHECK_THROWS_WITH(make("clrs:bfs", 1000000), Mentions("of memory"));
  CHECK_THROWS_WITH(make("clrs:bubble_sort", 100000), Mentions("would fit without"));
  CHECK_THROWS_WITH(generator_of("clrs:bubble_sort", {{100000}, {}, {.drop_hints = true}}),
                    Mentions("lengths are 32-bit"));
  CHECK_THROWS_WITH(generator_of("clrs:bfs").first(1, int64_t{1} << 40), Mentions("of memory"));
}

TEST_CASE("the forecast of memory is within a small factor of what samples take") {
  for (const auto* suite : {&clrs::recipes(), &salsa::recipes()}) {
    for (const clrs::Recipe& recipe : *suite) {
      CAPTURE(recipe.dataset_name());
      const clrs::Generator generator(recipe, {.sizes = {80}});
      double bytes = 0;
      for (const Sample& sample : generator.first(1, 4).samples) {
        bytes += sizeof(Sample) + sample.neighbors.size() * sizeof(int32_t);
        for (const Floats& values : sample.values) bytes += sizeof(Floats) + values.size() * sizeof(float);
      }
      CHECK(generator.sample_bytes() > 0.7 * bytes / 4);
      CHECK(generator.sample_bytes() < 5 * bytes / 4);
    }
  }
}

TEST_CASE("a mistake in a user's algorithm is named") {
  const std::vector<int> two = {0, 0};
  const int far = 7;
  const auto refuses = [](const char* cause, const std::function<void(Trace&, int)>& before_frame) {
    const auto body = [&](Trace& trace, int size) {
      before_frame(trace, size);
      trace.frame();
    };
    CHECK_THROWS_WITH(trace_with(body), Mentions("mine: ") && Mentions(cause));
  };
  CHECK_NOTHROW(trace_with([](Trace& trace, int) { trace.frame(); }));
  CHECK_NOTHROW(trace_with([](Trace&, int) {}));
  const int first = 0;
  CHECK_THROWS_WITH(trace_with([&](Trace& t, int) { t.hint("x", kOneNode, &first, ""); }),
                    Mentions("recorded no frame"));
  refuses("'x' has 2 values; expected 1", [&](Trace& t, int) { t.hint("x", kNodeMask, &two, ""); });
  refuses("'x' holds 7; expected a whole number from 0 to 2",
          [&](Trace& t, int) { t.hint("x", kOneNode, &far, ""); });
  refuses("'x' holds nan", [](Trace& t, int) { t.input("x", kGraphScalar, std::nan(""), ""); });
  refuses("two probes are called 'answer'", [](Trace& t, int) { t.input("answer", kOneNode, 0, ""); });
  refuses("'a/b' is not made of letters", [](Trace& t, int) { t.input("a/b", kOneNode, 0, ""); });
  refuses("has 0 classes", [](Trace& t, int) { t.input("x", categorical(Location::kGraph, 0), 0, ""); });
  refuses("alike in every run", [](Trace& t, int size) { t.input(size == 1 ? "a" : "b", kOneNode, 0, ""); });
  for (const std::vector<int>& pred : {std::vector{0, 0, 0}, {1, 2, 0}, {0, 2, 1}, {1, 2, 1}, {0, 1, 1}}) {
    refuses("'x' does not order",
            [&](Trace& t, int size) { t.input("x", kNodeOrder, std::span(pred).first(size), ""); });
  }
  refuses("called twice", [](Trace& t, int size) { t.start(size); });
  refuses("after the first frame", [&](Trace& t, int) {
    t.frame();
    t.hint("x", kOneNode, &far, "");
  });
}

}  // namespace napgnn::test
