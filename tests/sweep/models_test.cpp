// What comparisons rest on: matched sizes, the short cuts of the sequence model, folds, and global attention.

#include <set>

#include "cpu/cpu.hpp"
#include "datasets/generators/sequences/sequences.hpp"
#include "datasets/generators/toy.hpp"
#include "models/sequence/sequence_model.hpp"
#include "nn/adam.hpp"
#include "ops/loss.hpp"
#include "ops/tape.hpp"
#include "support/catch.hpp"
#include "tasks/graph/parts.hpp"

namespace napgnn::test {
namespace {

/// The outputs, then each gradient.
std::vector<float> outputs_and_gradients(const Network& network, const std::function<Tensor()>& forward) {
  Tape tape;
  const Tensor out = forward();
  tape.backward(loss(Loss::kCrossEntropy, out, Tensor::filled(out.backend(), out.rows(), 1, 1), 1));
  std::vector<float> all = out.to_host();
  for (const Parameter& parameter : network.parameters().list()) {
    const std::vector<float> gradient = parameter.value.gradient().take().to_host();
    all.insert(all.end(), gradient.begin(), gradient.end());
  }
  return all;
}

/// As a share of the largest value.
double largest_difference(const std::vector<float>& a, const std::vector<float>& b) {
  REQUIRE(a.size() == b.size());
  double difference = 0;
  double size = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    difference = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max<double>(difference, std::abs(a[i] - b[i]));
    size = std::max<double>(size, std::abs(a[i]));
  }
  return difference / size;
}

}  // namespace

TEST_CASE("every aggregator has about as many parameters as NAP") {
  const auto backend = make_cpu_backend(1);
  for (const int64_t dim : {32, 64}) {
    const auto count = [&](const std::string& name) {
      Parameters parameters(*backend, 0);
      checked_aggregator(name, {}).make_block(parameters, "", {.dim = dim});
      return static_cast<double>(parameters.count());
    };
    for (const Aggregator& aggregator : aggregators()) {
      CAPTURE(dim, aggregator.name);
      // The paper's post-norm block has two LayerNorms fewer, and its size is kept.
      CHECK(std::abs(count(aggregator.name) / count("nap") - 1) < (aggregator.name == "bert" ? 0.03 : 0.02));
    }
  }
}

TEST_CASE("merging equal tokens, and skipping rows of the last block, change nothing") {
  const auto backend = make_cpu_backend(1);
  const sequences::TaskGenerator generator("mode");
  const Sequences sequences = generator.draw(0, 0, 3, 20);
  for (const Aggregator& aggregator : aggregators()) {
    if (!aggregator.has_complete_form) continue;
    CAPTURE(aggregator.name);
    const SequenceModel model(*backend, {aggregator.name, {.dim = 8, .heads = 2, .bias_init = 0.5F}, 2},
                              generator.task(), 1);
    NetworkConfig every_row = model.network().config();
    every_row.first_nodes_only = false;
    const Network plain(*backend, every_row, 1);
    const GraphBatch whole = model.batch(sequences, false);
    const GraphBatch merged = model.batch(sequences, true);
    CHECK(merged.complete->num_rows() <= 30);
    const auto expected =
        outputs_and_gradients(plain, [&] { return first_rows(*whole.complete, plain.forward(whole)); });
    const auto actual =
        outputs_and_gradients(model.network(), [&] { return model.network().forward(merged); });
    CHECK(largest_difference(expected, actual) < 1e-4);
  }
}

TEST_CASE("global attention reaches the rest of a graph, and no other graph") {
  const auto backend = make_cpu_backend(1);
  for (const char* aggregator : {"gcn", "bert"}) {
    const Network network(*backend, {aggregator, {.dim = 8, .heads = 2, .global = true}, 1, {1, 0}}, 0);
    const auto outputs = [&](float first_input) {
      return network
          .forward({.graph = Graph(*backend, 6, {}, {}),
                    .nodes = {Tensor(*backend, 6, 1, std::vector<float>{first_input, 1, 2, 3, 4, 5})},
                    .complete = CompleteGraphs(*backend, {0, 3, 6})})
          .to_host();
    };
    CHECK(outputs(0)[2] != outputs(9)[2]);
    CHECK(outputs(0)[3] == outputs(9)[3]);
  }
}

TEST_CASE("training lowers the monoid's penalty for not being associative") {
  const auto backend = make_cpu_backend(1);
  const sequences::TaskGenerator generator("mode");
  const SequenceModel model(*backend, {"lcm", {.dim = 8}, 1}, generator.task(), 1);
  const GraphBatch batch = model.batch(generator.draw(0, 0, 4, 5), false);
  Adam adam(model.network().parameters(), {});
  std::vector<float> penalties;
  for (int step = 1; step <= 10; ++step) {
    Tape tape;
    Pass pass;
    model.logits(batch, pass);
    tape.backward(pass.penalty);
    adam.step(step, 0.02);
    penalties.push_back(pass.penalty.to_host()[0]);
  }
  CHECK(penalties.back() < 0.5 * penalties.front());
}

TEST_CASE("folds test each label once, and keep their parts apart") {
  const Dataset data = vote_graph();
  const Label label = require_label(data);
  std::multiset<int64_t> tested;
  for (int64_t fold = 0; fold < 4; ++fold) {
    const Parts parts = parts_of(data, split_rows(data, {.split = fold, .folds = 4}, kPlanVersion));
    std::multiset<int64_t> all;
    for (const PartMembers& part : parts) all.insert(part.rows.begin(), part.rows.end());
    CHECK(std::vector(all.begin(), all.end()) == labelled_rows(*label.column));
    tested.insert(parts[kTest].rows.begin(), parts[kTest].rows.end());
  }
  CHECK(std::vector(tested.begin(), tested.end()) == labelled_rows(*label.column));
}

}  // namespace napgnn::test
