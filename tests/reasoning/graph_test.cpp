// A user's graph, on its way to a reasoner.

#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "models/reasoner/graph_sample.hpp"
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

struct Prepared {
  std::vector<Probe> probes;
  Sample sample;
  std::string notes;

  const std::vector<float>& operator[](const char* name) const {
    return sample.values[find_probe(probes, name)];
  }
};

Prepared prepare(const std::string& name, const Dataset& data, const std::optional<std::string>& source) {
  const clrs::Recipe& recipe = recipe_named(*parse_generator_name(name));
  Prepared prepared = {clrs::Generator(recipe, {}).probes()};
  prepared.sample = sample_on_graph({recipe.name, prepared.probes}, recipe.sparse, data, source,
                                    [&](const std::string& note) { prepared.notes += note; });
  return prepared;
}

using Values = std::vector<float>;

}  // namespace

TEST_CASE("a user's graph takes the form of the training graphs") {
  const Prepared dense = prepare("clrs:dijkstra", roads(), "c");
  CHECK(dense["A"] == Values{0, 0.2F, 1, 0, 0.2F, 0, 0.4F, 0, 1, 0.4F, 0, 0, 0, 0, 0, 0});
  CHECK(dense["in_queue"] == Values{0, 0, 1, 0});
  CHECK(dense["pi"] == Values{1, 2, 2, 3});
  CHECK_THAT(dense.notes, Mentions("divided by 10") && Mentions("both ways"));

  const Prepared sparse = prepare("salsa:dijkstra", roads(), "c");
  CHECK(sparse.sample.neighbors == std::vector<int32_t>{0, 1, 2, 0, 1, 2, 0, 1, 2, 3});
  CHECK(sparse["pi"] == dense["pi"]);
  CHECK(prepare("clrs:bfs", roads(), "c")["pi"] == Values{2, 2, 2, 3});
  CHECK(prepare("clrs:dag_shortest_paths", roads(), "b")["pi"] == Values{0, 1, 1, 3});
}

TEST_CASE("a graph that an algorithm cannot take is refused") {
  CHECK_THROWS_WITH(prepare("clrs:bfs", roads(), {}), Mentions("give its name with --source"));
  CHECK_THROWS_WITH(prepare("clrs:bfs", roads(), "e"), Mentions("roads has no node 'e'"));
  CHECK_THROWS_WITH(prepare("clrs:dfs", roads(), "a"), Mentions("--source does not apply"));
  CHECK_THROWS_WITH(prepare("clrs:minimum", roads(), {}), Mentions("cannot run on a graph file"));
  CHECK_THROWS_WITH(prepare("clrs:dijkstra", roads({1, 1, -3, 1}), "a"),
                    Mentions("from 'b' to 'c' has the weight -3"));
  CHECK_THROWS_WITH(prepare("salsa:eccentricity", roads(), "d"), Mentions("'d' has no neighbour"));
  Dataset cycle = roads();
  std::swap(cycle.src[3], cycle.dst[3]);
  CHECK_THROWS_WITH(prepare("clrs:topological_sort", cycle, {}), Mentions("has a cycle"));
}

}  // namespace napgnn::test
