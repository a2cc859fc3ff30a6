// A user's graph, on its way to a reasoner.

#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "models/reasoner/verdict.hpp"
#include "support/catch.hpp"

namespace napgnn::test {
namespace {

/// a -> b twice, b -> c and a -> c; d stands alone.
Dataset roads(std::vector<float> weights = {8, 2, 4, 10}) {
  return {.source = "roads",
          .node_offsets = {0, 4},
          .edge_offsets = {0, 4},
          .src = {0, 0, 1, 0},
          .dst = {1, 1, 2, 2},
          .node_ids = {"a", "b", "c", "d"},
          .edge_columns = {Column::of_numbers("km", Role::kWeight, 1, std::move(weights))}};
}

Dataset two_way_roads() {
  Dataset data = roads();
  data.directed = false;
  return data;
}

struct Prepared {
  std::vector<Probe> probes;
  Sample sample;
  std::string notes, algorithm;
  std::optional<Judged> judged;

  /// Of the outputs, in their order.
  Verdict verdict(std::vector<std::vector<float>> outputs) const {
    outputs.insert(outputs.begin(), probes.size() - outputs.size(), {});
    return judge(algorithm, judged.value(), probes, sample, outputs);
  }

  const std::vector<float>& operator[](const char* name) const {
    return sample.values[find_probe(probes, name)];
  }
};

Prepared prepare(const std::string& name, const Dataset& data, const std::optional<std::string>& source) {
  const clrs::Recipe& recipe = recipe_named(*parse_generator_name(name));
  Prepared prepared = {clrs::Generator(recipe, {}).probes()};
  GraphProblem given = problem_on_graph({recipe.name, prepared.probes}, {.sparse = recipe.sparse}, data,
                                        source ? std::optional(node_named(data, *source)) : std::nullopt,
                                        [&](const std::string& note) { prepared.notes += note; });
  prepared.sample = std::move(given.problem.sample);
  prepared.judged = std::move(given.judged);
  prepared.algorithm = recipe.name;
  return prepared;
}

using Values = std::vector<float>;

}  // namespace

TEST_CASE("a user's graph takes the form of the training graphs") {
  const Prepared dense = prepare("clrs:dijkstra", two_way_roads(), "c");
  CHECK(dense["A"] == Values{0, 0.2F, 1, 0, 0.2F, 0, 0.4F, 0, 1, 0.4F, 0, 0, 0, 0, 0, 0});
  CHECK(dense["in_queue"] == Values{0, 0, 1, 0});
  CHECK(dense["pi"] == Values{1, 2, 2, 3});
  CHECK_THAT(dense.notes, Mentions("divided by 10"));
  CHECK_THAT(prepare("clrs:mst_prim", roads(), "c").notes, Mentions("both ways"));

  const Prepared sparse = prepare("salsa:dijkstra", two_way_roads(), "c");
  CHECK(sparse.sample.neighbors == std::vector<int32_t>{0, 1, 2, 0, 1, 2, 0, 1, 2, 3});
  CHECK(sparse["pi"] == dense["pi"]);
  CHECK(prepare("clrs:bfs", two_way_roads(), "c")["pi"] == Values{2, 2, 2, 3});
  CHECK(prepare("clrs:dag_shortest_paths", roads(), "b")["pi"] == Values{0, 1, 1, 3});
}

TEST_CASE("one-way edges are followed forwards only") {
  for (const char* name : {"clrs:dijkstra", "salsa:dijkstra", "clrs:bellman_ford", "salsa:bfs"}) {
    const Prepared prepared = prepare(name, roads(), "b");
    CHECK(prepared["pi"] == Values{0, 1, 1, 3});
    CHECK_THAT(prepared.notes, Mentions("3 one-way edges"));
  }
  CHECK(prepare("salsa:eccentricity", roads(), "b")["eccentricity"] == Values{1});
  CHECK(prepare("salsa:eccentricity", roads(), "d")["eccentricity"] == Values{0});
}

TEST_CASE("a source may be named in a column") {
  Dataset data = roads();
  data.node_columns = {Column::of_text("town", Role::kAttribute, {"Aix", "Bar", "Bar", "a"})};
  CHECK(node_named(data, "Aix") == 0);
  CHECK(node_named(data, "a") == 0);
  CHECK_THROWS_WITH(node_named(data, "Bar"), Mentions("such as 'b' or 'c'"));
}

TEST_CASE("an answer is judged as a whole") {
  enum Grade { kInvalid, kValid, kCorrect };
  const auto grade = [](const Prepared& on, std::vector<Values> outputs) {
    const Verdict verdict = on.verdict(std::move(outputs));
    return verdict.correct ? kCorrect : verdict.valid ? kValid : kInvalid;
  };
  const Prepared paths = prepare("clrs:dijkstra", two_way_roads(), "a");
  CHECK(grade(paths, {{0, 0, 1, 3}}) == kCorrect);
  const Verdict longer = paths.verdict({{0, 0, 0, 3}});
  CHECK((longer.valid && !longer.correct && longer.figures.at("cost") == 12 &&
         longer.figures.at("best_cost") == 8));
  const Verdict circle = paths.verdict({{0, 2, 1, 3}});
  CHECK((!circle.valid && circle.figures.at("routes") == 1 && !circle.figures.contains("cost")));
  CHECK(grade(paths, {{0, 0, 1, 0}}) == kInvalid);
  CHECK(grade(prepare("clrs:dijkstra", roads(), "a"), {{0, 2, 0, 3}}) == kInvalid);
  CHECK(grade(prepare("clrs:dijkstra", roads({2, 2, 4, 6}), "a"), {{0, 0, 1, 3}}) == kCorrect);  // A tie.

  CHECK(prepare("salsa:mst_prim", roads(), "a").verdict({{0, 2, 0, 3}}).figures.at("cost") == 14);
  const Prepared forest = prepare("clrs:mst_kruskal", roads(), {});
  CHECK(grade(forest, {forest["in_mst"]}) == kCorrect);
  CHECK(grade(forest, {{0, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}}) == kValid);
  CHECK(grade(forest, {{0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0}}) == kInvalid);

  const Prepared order = prepare("clrs:topological_sort", roads(), {});
  CHECK(grade(order, {{3, 2, 2, 1}, {0}}) == kCorrect);
  CHECK(grade(order, {{2, 3, 1, 3}, {0}}) == kInvalid);
  const Prepared set = prepare("salsa:fast_mis", roads(), {});
  CHECK(grade(set, {{0, 1, 0, 1}}) == kCorrect);
  CHECK(grade(set, {{0, 1, 0, 0}}) == kInvalid);
  CHECK(grade(set, {{1, 1, 0, 1}}) == kInvalid);
  const Prepared search = prepare("clrs:dfs", roads(), {});
  CHECK(grade(search, {{0, 0, 1, 3}}) == kCorrect);
  CHECK(grade(search, {{0, 0, 0, 3}}) == kValid);
  CHECK(grade(search, {{0, 0, 3, 3}}) == kInvalid);
  const Prepared components = prepare("clrs:strongly_connected_components", two_way_roads(), {});
  CHECK(grade(components, {{1, 1, 1, 3}}) == kCorrect);
  CHECK(grade(components, {{0, 0, 2, 3}}) == kInvalid);
  CHECK(grade(components, {{0, 0, 0, 0}}) == kInvalid);
  const Prepared all_pairs = prepare("clrs:floyd_warshall", roads(), {});
  Values parents = all_pairs["Pi"];
  CHECK(grade(all_pairs, {parents}) == kCorrect);
  parents[2] = 0;
  CHECK(grade(all_pairs, {parents}) == kValid);
  CHECK(grade(prepare("clrs:articulation_points", roads(), {}), {{0, 1, 0, 0}}) == kInvalid);
}

TEST_CASE("a graph that an algorithm cannot take is refused") {
  CHECK_THROWS_WITH(prepare("clrs:bfs", roads(), {}), Mentions("give its name with --source"));
  CHECK_THROWS_WITH(prepare("clrs:bfs", roads(), "e"), Mentions("roads has no node 'e'"));
  CHECK_THROWS_WITH(prepare("clrs:dfs", roads(), "a"), Mentions("--source does not apply"));
  CHECK_THROWS_WITH(prepare("clrs:minimum", roads(), {}), Mentions("cannot run on a graph file"));
  CHECK_THROWS_WITH(prepare("clrs:dijkstra", roads({1, 1, -3, 1}), "a"),
                    Mentions("from 'b' to 'c' has the weight -3"));
  Dataset cycle = roads();
  std::swap(cycle.src[3], cycle.dst[3]);
  CHECK_THROWS_WITH(prepare("clrs:topological_sort", cycle, {}), Mentions("has a cycle"));
}

}  // namespace napgnn::test
