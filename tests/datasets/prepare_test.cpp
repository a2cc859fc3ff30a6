#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/random.hpp"
#include "datasets/graph/edges.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/transforms/edge_counts.hpp"
#include "datasets/transforms/splits.hpp"
#include "dump.hpp"
#include "support/catch.hpp"

namespace napgnn::test {
namespace {

/// Small graphs, some with no nodes, full of loops and repeats. Each edge's weight is its index plus 2.
Dataset random_graphs(Random& random) {
  Dataset data;
  data.directed = random.below(2) == 0;
  std::vector<float> weights;
  for (int graph = 0; graph < 4; ++graph) {
    const int64_t first = data.num_nodes();
    const int64_t nodes = graph == 1 ? 3 : random.below(6);
    for (int64_t left = random.below(3 * nodes + 1); left > 0; --left) {
      data.src.push_back(static_cast<int32_t>(first + random.below(nodes)));
      data.dst.push_back(static_cast<int32_t>(first + random.below(nodes)));
      weights.push_back(static_cast<float>(weights.size() + 2));
    }
    data.node_offsets.push_back(first + nodes);
    data.edge_offsets.push_back(data.num_edges());
  }
  data.edge_columns = {Column::of_numbers("weight", Role::kWeight, 1, weights)};
  return data;
}

/// The weights of the edges, by receiver and sender.
using EdgeMap = std::map<std::pair<int32_t, int32_t>, std::vector<float>>;

EdgeMap edge_map(const Dataset& data) {
  EdgeMap edges;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    edges[{data.dst[e], data.src[e]}].push_back(data.edge_columns[0].numbers[e]);
  }
  return edges;
}

EdgeMap prepared_by_first_plan(const Dataset& data, const EdgeOptions& options) {
  const EdgeMap given = edge_map(data);
  EdgeMap edges = given;
  for (const auto& [ends, weights] : given) {
    if (options.flow == Flow::kOneWay && data.directed) break;
    std::vector<float>& reverse = edges[{ends.second, ends.first}];
    while (reverse.size() < weights.size()) reverse.push_back(weights[reverse.size()]);
  }
  for (int32_t node = 0; options.self_loops && node < data.num_nodes(); ++node)
    edges[{node, node}].resize(1, 1);
  if (options.flow == Flow::kUndirected) {
    for (auto& entry : edges) entry.second.resize(1);
  }
  return edges;
}

/// How many messages have each receiver, sender, weight and direction.
using MessageCounts = std::map<std::tuple<int32_t, int32_t, float, float>, int>;

MessageCounts plain_messages(const Dataset& data, const EdgeOptions& options) {
  std::map<std::tuple<int32_t, int32_t, float>, int> rows;
  for (int64_t e = 0; e < data.num_edges(); ++e)
    ++rows[{data.src[e], data.dst[e], data.edge_columns[0].numbers[e]}];
  for (const auto& [row, count] : std::map(rows)) {
    int& reverse = rows[{std::get<1>(row), std::get<0>(row), std::get<2>(row)}];
    if (!data.directed || options.flow == Flow::kUndirected) reverse = std::max(reverse, count);
  }
  MessageCounts messages;
  std::set<int32_t> looped;
  for (const auto& [row, count] : rows) {
    const auto [src, dst, weight] = row;
    if (count == 0) continue;
    messages[{dst, src, weight, 1}] = count;
    if (src == dst) looped.insert(src);
    if (src != dst && options.flow == Flow::kBothWays) messages[{src, dst, weight, -1}] = count;
  }
  for (int32_t node = 0; options.self_loops && node < data.num_nodes(); ++node) {
    if (!looped.contains(node)) messages[{node, node, 1, 0}] = 1;
  }
  return messages;
}

Dataset with_classes(const std::vector<int>& sizes) {
  std::vector<int32_t> codes = {kMissingCode};
  for (size_t i = 0; i < sizes.size(); ++i) codes.insert(codes.end(), sizes[i], static_cast<int32_t>(i));
  Dataset data;
  data.node_offsets.push_back(std::ssize(codes));
  data.edge_offsets.push_back(0);
  std::vector<std::string> names(sizes.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  data.node_columns = {Column::of_codes("y", Role::kLabel, names, codes)};
  return data;
}

}  // namespace

TEST_CASE("a worked example of preparing edges") {
  Dataset data{.node_offsets = {0, 3}, .edge_offsets = {0, 4}, .src = {1, 1, 2, 2}, .dst = {0, 0, 2, 1}};
  data.edge_columns = {Column::of_numbers("x", Role::kFeature, 2, {1, 2, 3, 4, 5, 6, 7, 8}),
                       Column::of_codes("type", Role::kFeature, {"a", "b"}, {0, 1, 1, 0})};
  prepare_edges(data, {});
  CHECK(
      dump(data) ==
      "offsets 0 3 / 0 9\ndirected 0>0 1>0 1>0 0>1 0>1 1>1 2>1 1>2 2>2\n"
      "edge x feature 2: 0 0 1 2 3 4 1 2 3 4 0 0 7 8 7 8 5 6\nedge type feature {a|b}: -1 0 1 0 1 -1 0 0 1\n"
      "edge napgnn.direction attribute 1: 0 1 1 1 1 0 1 1 1\n");
}

TEST_CASE("every row becomes its messages, whatever the order of the rows") {
  Random random(4);
  for (int trial = 0; trial < 300; ++trial) {
    Dataset data = random_graphs(random);
    for (float& weight : data.edge_columns[0].numbers) weight = static_cast<float>(2 + random.below(2));
    const EdgeOptions options = {static_cast<Flow>(trial % 3), trial % 2 == 0};
    CAPTURE(dump(data), options.flow, options.self_loops);
    const MessageCounts expected = plain_messages(data, options);
    Dataset reversed = data;
    for (int64_t graph = 0; graph < data.num_graphs(); ++graph) {
      const auto reverse = [&](auto& all) {
        std::reverse(all.begin() + data.edge_offsets[graph], all.begin() + data.edge_offsets[graph + 1]);
      };
      reverse(reversed.src);
      reverse(reversed.dst);
      reverse(reversed.edge_columns[0].numbers);
    }
    prepare_edges(data, options);
    prepare_edges(reversed, options);
    REQUIRE(dump(data) == dump(reversed));
    MessageCounts actual;
    for (int64_t e = 0; e < data.num_edges(); ++e)
      ++actual[{data.dst[e], data.src[e], data.edge_columns[0].numbers[e],
                find_directions(data)->numbers[e]}];
    REQUIRE((actual == expected));
  }
}

TEST_CASE("a set has direction unless each row has an equal reverse") {
  Dataset data = Dataset::of_edges(3, {0, 1, 2}, {1, 0, 2});
  data.edge_columns = {Column::of_numbers("amount", Role::kFeature, 1, {5, 5, 7})};
  CHECK(!has_direction(data));
  data.edge_columns[0].numbers[1] = 6;
  CHECK(has_direction(data));
  data.edge_columns[0].role = Role::kAttribute;
  CHECK(!has_direction(data));
}

TEST_CASE("the counts of edges, and the edges of plan version 1, match a plain map") {
  Random random(3);
  for (int trial = 0; trial < 400; ++trial) {
    Dataset data = random_graphs(random);
    const EdgeOptions options{trial % 2 == 0 ? Flow::kOneWay : Flow::kUndirected, trial % 4 < 2, 1};
    CAPTURE(dump(data), options.flow, options.self_loops);

    const EdgeMap given = edge_map(data);
    EdgeCounts expected;
    for (const auto& [ends, weights] : given) {
      const bool mutual = given.contains({ends.second, ends.first});
      expected.simple += !mutual || ends.first < ends.second ? 1 : 0;
      expected.one_way += mutual ? 0 : 1;
      expected.loops += ends.first == ends.second ? std::ssize(weights) : 0;
      expected.repeats += std::ssize(weights) - 1;
    }
    const EdgeCounts counts = count_edges(data);
    REQUIRE(std::vector{counts.simple, counts.one_way, counts.loops, counts.repeats} ==
            std::vector{expected.simple, expected.one_way, expected.loops, expected.repeats});

    const EdgeMap plain = prepared_by_first_plan(data, options);
    prepare_edges(data, options);
    REQUIRE_NOTHROW(validate(data));
    REQUIRE((edge_map(data) == plain));
    std::vector<std::pair<int32_t, int32_t>> order(data.num_edges());
    for (size_t e = 0; e < order.size(); ++e) order[e] = {data.dst[e], data.src[e]};
    REQUIRE(std::is_sorted(order.begin(), order.end()));
  }
}

TEST_CASE("a stratified split is seeded and covers just the labelled rows") {
  Dataset data = with_classes({100, 1, 23, 2, 5, 9});
  const Split split = stratified_split(data, 1, kPlanVersion);
  CHECK(std::vector{split.train.size(), split.val.size(), split.test.size()} ==
        std::vector<size_t>{84, 28, 28});
  const auto members = [&data](const std::vector<int64_t>& part) {
    std::vector<int> counts(6);
    for (const int64_t row : part) ++counts.at(data.node_columns[0].codes[row]);
    return counts;
  };
  for (const std::vector<int>& held : {members(split.val), members(split.test)}) {
    CHECK(held[1] == 0);
    for (const auto& [index, size] : {std::pair(0, 100), {2, 23}, {4, 5}, {5, 9}}) {
      CHECK(std::abs(held[index] - size / 5.0) < 1);
    }
  }
  CHECK(members(split.train)[1] == 1);
  CHECK(stratified_split(data, 1, kPlanVersion).test == split.test);
  CHECK(stratified_split(data, 2, kPlanVersion).test != split.test);
  data.splits = {split};
  CHECK_NOTHROW(validate(data));
}

TEST_CASE("no test label has a say in a random split") {
  Dataset data = with_classes({100, 23, 9});
  const Split split = random_split(data, 1);
  CHECK(std::vector{split.train.size(), split.val.size(), split.test.size()} ==
        std::vector<size_t>{79, 27, 26});
  for (const int64_t row : split.test) data.node_columns[0].codes[row] = 2;
  const Split again = random_split(data, 1);
  CHECK((again.train == split.train && again.val == split.val && again.test == split.test));
}

TEST_CASE("tiny sets still get three parts") {
  for (const std::vector<int>& sizes : {std::vector{3}, {1, 1, 1}, {2, 1}, {2, 2}, {1, 1, 1, 1, 1, 1, 1}}) {
    const Split split = random_split(with_classes(sizes), 0);
    CHECK(std::min({split.train.size(), split.val.size(), split.test.size()}) >= 1);
  }
}

TEST_CASE("graph regression is split over graphs that have a value") {
  Dataset data;
  CHECK_THROWS_WITH(random_split(data, 0), Mentions("it has no labels"));
  data.graph_columns = {Column::of_numbers("y", Role::kLabel, 2, {NAN, NAN, 1, NAN, 2, 3, NAN, 4})};
  CHECK(labelled_rows(data.graph_columns[0]) == std::vector<int64_t>{1, 2, 3});
  const Split split = random_split(data, 0);
  CHECK(split.level == Level::kGraph);
  CHECK(std::set{split.train.at(0), split.val.at(0), split.test.at(0)} == std::set<int64_t>{1, 2, 3});
  data.graph_columns[0].numbers = {NAN, NAN};
  CHECK_THROWS_WITH(random_split(data, 0), Mentions("no graph has a label"));
}

}  // namespace napgnn::test
