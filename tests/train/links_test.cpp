#include <nlohmann/json.hpp>

#include "cpu/cpu.hpp"
#include "models/links/scorers.hpp"
#include "ops/tape.hpp"
#include "support/catch.hpp"
#include "tasks/graph/task.hpp"
#include "tasks/links/ranking.hpp"
#include "tasks/links/task.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

TEST_CASE("a tie counts half against a link's own negatives, and misses against shared ones") {
  const std::vector<float> negatives = {3, 2, 2, 1};
  Ranking own;
  own.add(2, negatives);
  Ranking shared;
  shared.add_shared(std::vector{2.F}, negatives);
  for (const Ranking& ranking : {own, shared}) {
    CHECK(ranking.metrics()["mrr"] == 1. / 3);
    CHECK(ranking.metrics()["auc"] == 0.5);
    CHECK(ranking.metrics()["hits_10"] == 1);
  }
  CHECK(own.metrics()["hits_3"] == 1);
  CHECK(shared.metrics()["hits_3"] == 0);
  CHECK_THROWS_AS(own.add(2, std::vector{1.F, NAN}), Diverged);
  CHECK_THROWS_AS(shared.add_shared(std::vector{NAN}, negatives), Diverged);
}

TEST_CASE("the highest scores are those of a stable sort") {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<float> row(random.below(300));
    std::vector<int32_t> expected;
    for (int32_t place = 0; place < std::ssize(row); ++place) {
      row[place] = random.below(5) == 0 ? -INFINITY : static_cast<float>(random.below(40));
      if (row[place] >= 0) expected.push_back(place);
    }
    std::ranges::stable_sort(expected, std::greater(), [&](int32_t place) { return row[place]; });
    const int64_t k = 1 + random.below(30);
    expected.resize(std::min(k, std::ssize(expected)));
    CHECK(highest(row, k) == expected);
  }
}

TEST_CASE("the ranks' shares of a batch of links or edges add up to its loss") {
  const std::shared_ptr<Backend> backend = make_cpu_backend(1);
  const auto adds_up = [&](bool links, const Options& own) {
    const Options settings = overlay({{"dim", "8"}, {"dropout", "0"}, {"batch_size", "12"}}, own);
    const auto loss_of = [&](Shard share) {
      const auto task = links ? make_link_task(*backend, two_cliques(true), settings, ignore_note)
                              : make_graph_task(*backend, two_cliques(false), settings, ignore_note);
      task->take_share(share, ignore_note);
      task->load_batch(1);
      return task->loss(1).to_host()[0];
    };
    CHECK(std::abs(loss_of({0, 2}) + loss_of({1, 2}) - loss_of({})) < 1e-4);
  };
  adds_up(true, {{"candidates", "5"}});
  adds_up(true, {{"decoder", "ncn"}, {"fanout", "2"}});
  adds_up(false, {{"fanout", "2"}});
}

TEST_CASE("a step on a typed graph holds no row for each edge, with any aggregator but lcm") {
  constexpr int64_t kNodes = 100, kEdges = 20'000, kDim = 128;
  Random random(1);
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<std::string> relations;
  for (int64_t e = 0; e < kEdges; ++e) {
    src.push_back(static_cast<int32_t>(random.below(kNodes)));
    dst.push_back(static_cast<int32_t>(random.below(kNodes)));
    relations.push_back(concat("r", random.below(5)));
  }
  Dataset data = Dataset::of_edges(kNodes, src, dst);
  data.edge_columns.push_back(Column::of_text("relation", Role::kType, relations));
  data.node_columns.push_back(
      Column::of_text("y", Role::kLabel, {relations.begin(), relations.begin() + kNodes}));
  for (const Aggregator& aggregator : aggregators()) {
    if (aggregator.holds_edge_rows) continue;
    CAPTURE(aggregator.name);
    const std::shared_ptr<Backend> backend = make_cpu_backend(1);
    const auto task = make_graph_task(
        *backend, data,
        {{"aggregator", aggregator.name}, {"dim", concat(kDim)}, {"layers", "1"}, {"heads", "1"}},
        ignore_note);
    task->load_batch(0);
    Tape tape;
    tape.backward(task->loss(0));
    CHECK(backend->memory().held_bytes() < 2 * kEdges * kDim * sizeof(float));
  }
}

}  // namespace
}  // namespace napgnn::test
