#include <algorithm>
#include <numeric>
#include <set>

#include "core/atomic_file.hpp"
#include "cpu/cpu.hpp"
#include "models/graph/inference.hpp"
#include "models/graph/neighborhoods.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "tasks/graph/task.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

/// One graph of 60 nodes with about 8 neighbours each, and every kind of input.
Dataset tangled_graph() {
  Random random(3);
  Dataset data = ring_graphs(11, Level::kNode, Answer::kClass);
  const int64_t nodes = data.num_nodes();
  std::vector<float>& lengths = data.edge_columns[0].numbers;
  while (data.num_edges() < 4 * nodes) {
    data.src.push_back(static_cast<int32_t>(random.below(nodes)));
    data.dst.push_back(static_cast<int32_t>(random.below(nodes)));
    lengths.push_back(static_cast<float>(random.uniform()));
  }
  data.node_offsets = {0, nodes};
  data.edge_offsets = {0, data.num_edges()};
  data.edge_columns.push_back(Column::of_numbers("weight", Role::kWeight, 1, lengths));
  return data;
}

Encoding encoding_of(Dataset data) {
  const EdgeOptions edges = {data.directed ? Flow::kBothWays : Flow::kUndirected};
  prepare_edges(data, edges);
  Encoding encoding = fit_encoding(data, edges, {0}, {0});
  encoding.direction_inputs = edges.flow == Flow::kBothWays;
  return encoding;
}

std::vector<double> widened(const std::vector<float>& values) { return {values.begin(), values.end()}; }

/// The loss of step 0 and then every gradient, summed over the shares.
std::vector<float> first_step(const Dataset& data, const Options& settings, int64_t shares = 1) {
  std::vector<float> total;
  for (int64_t share = 0; share < shares; ++share) {
    const auto task =
        make_graph_task(*make_cpu_backend(1), data,
                        overlay({{"dim", "8"}, {"heads", "2"}, {"layers", "2"}}, settings), ignore_note);
    task->take_share({share, shares}, ignore_note);
    task->load_batch(0);
    Tape tape;
    const Tensor loss = task->loss(0);
    if (!loss) continue;
    tape.backward(loss);
    std::vector<float> all = loss.to_host();
    for (const Parameter& parameter : task->parameters().list()) {
      if (parameter.momentum > 0) continue;  // A statistic of whatever rows the batch has.
      std::vector<float> gradient = parameter.value.gradient().take().to_host();
      gradient.resize(parameter.value.size());
      all.insert(all.end(), gradient.begin(), gradient.end());
    }
    total.resize(all.size());
    std::transform(all.begin(), all.end(), total.begin(), total.begin(), std::plus<>());
  }
  return total;
}

}  // namespace

TEST_CASE("inference layer by layer gives the bits of a whole pass") {
  Dataset data = tangled_graph();
  data.directed = GENERATE(false, true);
  const EncodedGraphs graphs = encode_for(encoding_of(data), data, ignore_note);
  for (const Aggregator& aggregator : aggregators()) {
    const GraphModel model(*make_cpu_backend(2), {aggregator.name, {.dim = 8, .heads = 2, .bias_init = 1}, 2},
                           encoding_of(data), 1);
    for (const Output reading : {Output::kLogits, Output::kGraphEmbeddings}) {
      CHECK_NOTHROW(expect_same_bits(aggregator.name, run_by_layers(model, graphs, reading, 100).values,
                                     run_model(model, graphs, 1, reading).values));
    }
  }
}

TEST_CASE("a sample that keeps every neighbour gives the loss and the gradients of the whole graph") {
  Dataset data = tangled_graph();
  data.directed = GENERATE(false, true);
  for (const Aggregator& aggregator : aggregators()) {
    if (aggregator.name == "lcm") continue;  // Its penalty is a mean over the nodes of a batch.
    const Options whole = {{"aggregator", aggregator.name}, {"dropout", "0.2"}};
    CHECK_NOTHROW(expect_close(aggregator.name, first_step(data, overlay(whole, {{"fanout", "99"}})),
                               widened(first_step(data, whole)), 2e-4));
  }
}

TEST_CASE("the shares of a batch add up to it, with dropout") {
  for (const Options& settings : {Options{{"fanout", "3"}, {"batch_size", "10"}},
                                  {{"fanout", "3"}, {"batch_size", "2"}},
                                  {{"batch_size", "5"}}}) {
    const Dataset data =
        settings.contains("fanout") ? tangled_graph() : ring_graphs(20, Level::kGraph, Answer::kLabels);
    const Options dropping = overlay(settings, {{"dropout", "0.3"}});
    CHECK_NOTHROW(expect_close("three shares", first_step(data, dropping, 3),
                               widened(first_step(data, dropping)), 2e-5));
  }
}

TEST_CASE("neighbours are drawn evenly, and a weighted sample's sum is the whole sum on average") {
  constexpr int kNeighbors = 12;
  constexpr int kDraws = 3000;
  std::vector<int32_t> leaves(kNeighbors);
  std::iota(leaves.begin(), leaves.end(), 1);
  const EncodedGraphs star =
      encode_for({.edges = {Flow::kOneWay, false}},
                 Dataset::of_edges(kNeighbors + 1, leaves, std::vector<int32_t>(kNeighbors)), ignore_note);
  Neighborhoods neighborhoods(star);
  std::vector<float> mean_weights(kNeighbors);
  int malformed = 0;
  for (uint64_t key = 0; key < kDraws; ++key) {
    std::vector<int64_t> nodes = {0};
    const GraphPart part = neighborhoods.part_for(nodes, {.fanout = 4, .key = key, .growth = 1});
    malformed += std::set(nodes.begin(), nodes.end()).size() == 5 && part.src.size() == 4 ? 0 : 1;
    for (size_t e = 0; e < part.src.size(); ++e)
      mean_weights[nodes[part.src[e]] - 1] += part.weights->at(e) / kDraws;
  }
  CHECK(malformed == 0);
  CHECK_NOTHROW(expect_close("each neighbour's weight", mean_weights, std::vector<double>(kNeighbors, 1),
                             0.1));  // 4 deviations.
}

TEST_CASE("a sampled run learns, and resumes to the same bytes") {
  const TempFolder folder;
  const Dataset data = ring_graphs(100, Level::kNode, Answer::kClass);
  const Options settings = {{"fanout", "2"}, {"batch_size", "32"}, {"epochs", "15"}};
  CHECK(*train_small(data, settings, folder / "whole").scores.of[kTest] > 0.8);
  CHECK(train_small(data, settings, folder / "broken", RunFolder::Mode::kNew, 7).interrupted);
  train_small(data, settings, folder / "broken", RunFolder::Mode::kResume);
  CHECK(read_file(folder / "whole/model.safetensors") == read_file(folder / "broken/model.safetensors"));
}

TEST_CASE("sampling is refused where it cannot be exact, and offered where memory is short") {
  CHECK_THROWS_WITH(train_small(ring_graphs(9, Level::kGraph, Answer::kClass), {{"fanout", "2"}}),
                    Mentions("only to labels of nodes"));
  CHECK_THROWS_WITH(train_small(tangled_graph(), {{"fanout", "2"}, {"global", "true"}}),
                    Mentions("--global needs whole graphs"));
  constexpr int64_t kNodes = 3'000'000;
  Dataset large = Dataset::of_edges(kNodes, {}, {});
  large.node_columns = {Column::of_codes("y", Role::kLabel, {"a", "b"}, std::vector<int32_t>(kNodes))};
  large.node_columns[0].codes[0] = 1;
  CHECK_THROWS_WITH(train_small(large, {{"layers", "1000"}, {"dim", "64"}}),
                    Mentions("--fanout 10 trains on sampled neighbourhoods"));
}

TEST_CASE("inputs that are nearly all 0 give the product and the gradients of dense ones") {
  constexpr int64_t kRows = 20;
  constexpr int64_t kWidth = 70;
  Random random(4);
  std::vector<float> numbers(kRows * kWidth);
  for (int i = 0; i < 60; ++i)
    numbers[kWidth + random.below(std::ssize(numbers) - kWidth)] = static_cast<float>(random.normal());
  const std::vector<Column> columns = {Column::of_view("x", kWidth, numbers)};
  const std::vector<float> zeros(kWidth);
  std::vector<int64_t> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  const auto backend = make_cpu_backend(1);
  const Inputs sparse =
      EncodedRows({"words",
                   "node",
                   kRows,
                   {{columns.data(), {"x", false, {}, zeros, std::vector<float>(kWidth, 1), zeros}}}},
                  ignore_note)
          .gather(rows)
          .on(*backend);
  REQUIRE(sparse.nonzeros);
  const Input d_out = normal_input(random, kRows, 5);
  const auto results = [&](const Inputs& inputs) {
    Parameters parameters(*backend, 1);
    const InputLinear map(parameters, "input", {kWidth}, 5, Section::kInput);
    Tape tape;
    const Tensor out = map(inputs);
    tape.backward(out, d_out.on(*backend));
    return std::array{out.to_host(), parameters.list()[0].value.gradient().take().to_host(),
                      parameters.list()[1].value.gradient().take().to_host()};
  };
  const auto actual = results(sparse);
  const auto expected = results({Tensor(*backend, kRows, kWidth, numbers)});
  for (size_t i = 0; i < actual.size(); ++i)
    CHECK_NOTHROW(expect_close("sparse inputs", actual[i], widened(expected[i]), 1e-6));
}

}  // namespace napgnn::test
