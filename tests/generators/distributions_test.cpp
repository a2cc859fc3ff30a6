// SALSA's random graphs and the sequence tasks, which have no reference samples.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "datasets/generators/salsa/random_graphs.hpp"
#include "datasets/generators/sequences/sequences.hpp"
#include "generators/samples.hpp"
#include "support/catch.hpp"

namespace napgnn::test {
namespace {

using clrs::GraphFamily;
using Pairs = std::set<std::pair<int, int>>;

Pairs pairs_of(const std::vector<clrs::Edge>& edges) {
  Pairs pairs;
  for (const clrs::Edge& edge : edges) {
    if (edge.u == edge.v || !pairs.insert(std::minmax(edge.u, edge.v)).second)
      FAIL("a loop or a repeat at " << edge.u);
  }
  return pairs;
}

double share_of_case(const Sequences& sequences, int32_t which) {
  return static_cast<double>(std::count(sequences.cases.begin(), sequences.cases.end(), which)) /
         sequences.count();
}

/// The task's rule, spelled out.
std::vector<int32_t> answer(const std::string& task, const std::vector<int32_t>& tokens) {
  std::map<int32_t, std::vector<int32_t>> places;
  for (int32_t i = 0; i < std::ssize(tokens); ++i) places[tokens[i]].push_back(i);
  const int32_t least = places.begin()->second[0];
  if (task == "mode") {
    int32_t mode = places.begin()->first;
    for (const auto& [token, where] : places) mode = where.size() > places.at(mode).size() ? token : mode;
    return {mode};
  }
  if (task != "local-global")
    return {places.contains(64) ? least : places.contains(50) ? 0 : places.rbegin()->second[0]};
  std::vector<int32_t> each(tokens.size());
  for (int32_t i = 0; i < std::ssize(tokens); ++i) each[i] = places.contains(64) ? i : least;
  return each;
}

}  // namespace

TEST_CASE("every pair of an Erdős–Rényi graph has the same chance") {
  Draws random(1);
  std::map<std::pair<int, int>, int> counts;
  for (int i = 0; i < 4000; ++i) {
    for (const auto& pair : pairs_of(salsa::erdos_renyi(random, 6, 0.3))) ++counts[pair];
  }
  CHECK(counts.size() == 15);
  for (const auto& entry : counts) CHECK(std::abs(entry.second - 1200) < 116);  // Four standard deviations.
}

TEST_CASE("a Watts–Strogatz graph keeps its number of edges, and moves its share of them") {
  Draws random(2);
  const auto off_ring = [&](int n, int degree, double probability) {
    const Pairs pairs = pairs_of(salsa::watts_strogatz(random, n, degree, probability));
    CHECK(std::ssize(pairs) == n * degree / 2);
    return std::count_if(pairs.begin(), pairs.end(), [&](const auto& pair) {
      return std::min(pair.second - pair.first, n - pair.second + pair.first) > degree / 2;
    });
  };
  CHECK(off_ring(20, 6, 0) == 0);
  CHECK(off_ring(9, 8, 1) == 0);
  CHECK(off_ring(10, 8, 1) <= 5);
  CHECK(std::abs(off_ring(2000, 4, 0.2) - 800) < 100);
}

TEST_CASE("the triangulation has the triangles whose circles are empty") {
  Draws random(3);
  std::vector<salsa::GridPoint> points(24);
  for (salsa::GridPoint& point : points) point = {random.below(1 << 30), random.below(1 << 30)};
  // Positive if d is inside the circle through a, b, c, and these turn left.
  const auto inside = [&](int a, int b, int c, int d) {
    double total = 0;
    for (const auto& [i, j, k] : {std::tuple(a, b, c), std::tuple(b, c, a), std::tuple(c, a, b)}) {
      const auto x = [&](int p) { return static_cast<double>(points[p].x - points[d].x); };
      const auto y = [&](int p) { return static_cast<double>(points[p].y - points[d].y); };
      total += (x(i) * x(i) + y(i) * y(i)) * (x(j) * y(k) - x(k) * y(j));
    }
    return total > 0;
  };
  const auto turns_left = [&](int a, int b, int c) {
    return int64_t{points[b].x - points[a].x} * (points[c].y - points[a].y) >
           int64_t{points[b].y - points[a].y} * (points[c].x - points[a].x);
  };
  Pairs expected;
  const int n = clrs::count_of(points);
  for (int triple = 0; triple < n * n * n; ++triple) {
    const int a = triple % n;
    const int b = triple / n % n;
    const int c = triple / n / n;
    int d = 0;
    while (d < n && (d == a || d == b || d == c || !inside(a, b, c, d))) ++d;
    if (d == n && turns_left(a, b, c)) expected.insert(std::minmax(a, b));
  }
  CHECK(pairs_of(salsa::delaunay(points)) == expected);
}

TEST_CASE("SALSA's graphs are connected, with the mean degree of their family") {
  constexpr int kNodes = 160;
  // Erdős–Rényi: 2 ln n. The triangulation: 6, less what the 13 or so corners of the hull take.
  for (const auto& [family, degree] :
       {std::pair(GraphFamily::kErdosRenyi, 10.1), std::pair(GraphFamily::kWattsStrogatz, 6.0),
        std::pair(GraphFamily::kDelaunay, 5.8)}) {
    const Samples set = generator_of("salsa:bfs", {{kNodes}, {.family = family}}).first(1, 60);
    double edges = 0;
    for (const Sample& sample : set.samples) {
      const std::span<const float> reached =
          sample.frame(find_probe(set.probes, "reach_h"), sample.length - 1);
      CHECK(std::count(reached.begin(), reached.end(), 1.F) == kNodes);
      edges += sample.num_edges() - kNodes;
    }
    CHECK(std::abs(edges / (60 * kNodes) / degree - 1) < 0.12);
  }
}

TEST_CASE("a sparse sample of 100,000 nodes holds little more than its edges and steps") {
  const Samples set =
      generator_of("salsa:bfs", {{100000}, {.family = GraphFamily::kWattsStrogatz}}).first(1, 1);
  const Sample& sample = set.samples[0];
  CHECK_NOTHROW(check_sample("", set.probes, sample));
  CHECK(sample.num_edges() <= 900000);
  for (const std::vector<float>& values : sample.values) CHECK(std::ssize(values) <= sample.length * 100000);
}

TEST_CASE("every task's answers follow its rule, balanced or not") {
  for (const sequences::Rule& rule : sequences::rules()) {
    const sequences::TaskGenerator generator(rule.name);
    for (const int64_t length : {int64_t{1}, int64_t{6}, generator.task().val_length}) {
      for (const Sequences& drawn :
           {generator.draw(1, 0, 30, length), generator.draw_balanced(1, 0, 30, length)}) {
        CAPTURE(rule.name, length);
        std::vector<int32_t> expected;
        for (auto tokens = drawn.tokens.begin(); tokens != drawn.tokens.end(); tokens += length) {
          for (const int32_t target : answer(rule.name, {tokens, tokens + length}))
            expected.push_back(target);
        }
        CHECK(drawn.targets == expected);
        CHECK(*std::max_element(drawn.tokens.begin(), drawn.tokens.end()) < rule.vocabulary);
      }
    }
    CHECK(generator.task().val_length == (rule.name == "mode" ? 256 : 64));
    const Sequences whole = generator.draw(1, 0, 5, 8);
    CHECK(generator.draw(1, 3, 2, 8).tokens == std::vector(whole.tokens.begin() + 24, whole.tokens.end()));
  }
}

TEST_CASE("each round of data bias halves the sequences without a 64, or those with one") {
  const auto share_with_64 = [](int64_t bias) {
    return share_of_case(sequences::TaskGenerator("cases-all", {.bias = bias}).draw(1, 0, 4000, 128), 0);
  };
  const double without = std::pow(0.99, 128);
  CHECK(std::abs(share_with_64(0) - (1 - without)) < 0.025);
  CHECK(std::abs(share_with_64(2) - (1 - without / 4)) < 0.025);
  CHECK(std::abs(share_with_64(-2) - (1 - without) / 4) < 0.025);
  CHECK_THROWS_WITH(sequences::TaskGenerator("mode", {.bias = 1}), Mentions("takes no data bias"));
  CHECK_THROWS_WITH(sequences::TaskGenerator("cases-all", {.vocabulary = 64}), Mentions("the token 64"));
  CHECK_THROWS_WITH(sequences::TaskGenerator("cases-all").draw(1, 0, 1, 129), Mentions("128 positions"));
}

TEST_CASE("a balanced set has as many of each case, even where one would never occur by chance") {
  const Sequences set =
      sequences::TaskGenerator("cases-first", {.length = 4096}).draw_balanced(1, 0, 6, 4096);
  CHECK(set.cases == std::vector{0, 1, 2, 0, 1, 2});
  std::vector<int32_t> predicted = set.targets;
  for (const int wrong : {1, 2, 5}) ++predicted[wrong];
  CHECK(sequences::accuracy_by_case(set, predicted) == std::vector{1.0, 0.5, 0.0});
}

}  // namespace napgnn::test
