// Seeded random data sets with awkward names, through every writer and back.

#include <algorithm>
#include <cmath>
#include <set>

#include "core/atomic_file.hpp"
#include "core/random.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/load/load.hpp"
#include "datasets/transforms/edge_counts.hpp"
#include "datasets/transforms/splits.hpp"
#include "dump.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

using Strings = std::vector<std::string>;

const Strings kWords = {"id",     "source", "target", "label", "node", "graph", "split",
                        "weight", "Type",   "x_0",    "007",   "7",    "1.0",   "NA",
                        "True",   "1e5",    "-1",     "nan",   "é😀",   "a b",   "9007199254740993"};
const Strings kMarks = {"\"", "'", "\\",    ",", ";",  "\t", "\n", "\r", " ", "#",
                        "%",  "=", "&amp;", "<", "--", "->", "]",  "{",  "|", "/"};

std::string awkward_name(Random& random) {
  const auto pick = [&random](const Strings& from) { return from[random.below(std::ssize(from))]; };
  if (random.below(2) == 0) return pick(kWords);
  std::string name;
  for (int64_t count = 1 + random.below(3); count > 0; --count)
    name += pick(random.below(3) == 0 ? kWords : kMarks);
  return name;
}

Strings distinct_names(Random& random, int64_t count) {
  std::set<std::string> names;
  while (std::ssize(names) < count) names.insert(awkward_name(random));
  Strings list(names.begin(), names.end());
  random.shuffle(list);
  return list;
}

/// The first row is never missing, since text formats keep no column that has no value at all.
Column random_column(Random& random, const std::string& name, Role role, int64_t rows) {
  const bool gaps = role != Role::kWeight;
  if (gaps && random.below(2) == 0) {
    const Strings names = distinct_names(random, 3);
    CategoryBuilder builder;
    for (int64_t row = 0; row < rows; ++row)
      builder.add(row > 0 && random.below(5) == 0 ? "" : names[random.below(3)]);
    return std::move(builder).finish(name, role);
  }
  const int64_t width = gaps ? 1 + random.below(2) : 1;
  std::vector<double> values(rows * width);
  for (int64_t at = 0; at < rows * width; ++at) {
    const std::array choices = {random.normal(), 123456789012.0, random.normal() * 1e25,
                                1e-30,           -3.0,           double{NAN}};
    values[at] = choices[random.below(gaps && at >= width ? 6 : 5)];
  }
  return Column::of_doubles(name, role, width, std::move(values));
}

Dataset random_dataset(uint64_t seed, int64_t graphs) {
  Random random(seed);
  Dataset data{.directed = random.below(2) == 0};
  for (int64_t graph = 0; graph < graphs; ++graph) {
    const int64_t first = data.num_nodes();
    const int64_t nodes = 3 + random.below(6);
    for (int64_t count = 1 + random.below(12); count > 0; --count) {
      data.src.push_back(static_cast<int32_t>(first + random.below(nodes)));
      data.dst.push_back(static_cast<int32_t>(first + random.below(nodes)));
    }
    data.node_offsets.push_back(first + nodes);
    data.edge_offsets.push_back(data.num_edges());
  }
  if (seed % 4 != 0) data.node_ids = distinct_names(random, data.num_nodes());
  if (graphs > 1) data.graph_ids = distinct_names(random, graphs);
  const Strings names = distinct_names(random, 4);
  data.node_columns = {random_column(random, names[0], Role::kFeature, data.num_nodes()),
                       random_column(random, names[1], Role::kAttribute, data.num_nodes())};
  data.edge_columns = {random_column(random, names[0], Role::kWeight, data.num_edges()),
                       random_column(random, names[2], Role::kFeature, data.num_edges())};
  (graphs > 1 ? data.graph_columns : data.node_columns)
      .push_back(random_column(random, names[3], Role::kLabel, graphs > 1 ? graphs : data.num_nodes()));
  data.splits = {random_split(data, seed), random_split(data, seed + 1)};
  return data;
}

/// With all the digits of the doubles.
std::string exact_dump(const Dataset& data) {
  std::string text = dump(data);
  for (const Unit& unit : kUnits) {
    for (const Column& column : data.*unit.columns) {
      for (int64_t at = 0; at < std::ssize(column.numbers); ++at) text += " " + value_text(column, at);
    }
  }
  return text;
}

/// Each edge by the names of its ends and its weight. An undirected edge counts once, however it is stored.
std::set<Strings> named_edges(const Dataset& data, bool by_id) {
  const Column& weight = data.edge_columns.at(0);
  std::set<Strings> edges;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    Strings edge = {id_at(by_id ? data.node_ids : Strings(), data.src[e]),
                    id_at(by_id ? data.node_ids : Strings(), data.dst[e])};
    if (!data.directed) std::sort(edge.begin(), edge.end());
    edge.push_back(value_text(weight, e));
    edges.insert(edge);
  }
  return edges;
}

}  // namespace

TEST_CASE("formats with attributes give everything back") {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Dataset data = random_dataset(seed, seed % 3 == 0 ? 4 : 1);
    const TempFolder folder;
    for (const std::string name : {"a.h5", "a.npz", "a.graphml", "a.gml", "a.dot", "a.json.gz", "tables/",
                                   "tabs", "a.gexf", "a.net"}) {
      CAPTURE(seed, name);
      save_dataset(data, folder / name, {}, name == "tabs" ? "tsv" : "");
      CHECK(exact_dump(load_dataset(folder / name, {})) == exact_dump(data));
    }
  }
}

TEST_CASE("formats of edges give those back, and name what they cannot hold") {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Dataset data = random_dataset(seed, 1);
    data.edge_columns[0].name = "weight";
    data.edge_columns.pop_back();
    const TempFolder folder;
    for (const std::string name : {"a.edges", "a.csv", "a.tsv", "a.mtx", "a.dimacs"}) {
      CAPTURE(seed, name);
      std::string notes;
      save_dataset(data, folder / name, [&notes](const std::string& note) { notes += note; });
      const Dataset back = load_dataset(folder / name, {});
      const bool numbered = name == "a.mtx" || name == "a.dimacs";
      CHECK(back.directed == data.directed);
      CHECK(named_edges(back, !numbered) == named_edges(data, !numbered));
      CHECK_THAT(notes,
                 Mentions(data.node_columns[1].name) && Mentions("(the label)") && Mentions("the splits"));
      CHECK((notes.find("isolated") != std::string::npos) == (back.num_nodes() < data.num_nodes()));
      CHECK((notes.find("the node ids") != std::string::npos) == numbered);
    }
  }
}

TEST_CASE("TU gives back graphs, weights and its own sets") {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Dataset data = random_dataset(seed, 3);
    data.directed = true;
    data.edge_columns.pop_back();
    const TempFolder folder;
    save_dataset(data, folder / "T", {}, "tu");
    Dataset back = load_dataset(folder / "T", {});
    back.directed = true;
    CHECK(back.node_offsets == data.node_offsets);
    CHECK(named_edges(back, false) == named_edges(data, false));

    // Written over, the folder keeps the user's files. An old set's would join the new one, and must go
    // first.
    write_file(folder / "T/mine.md", "");
    const Dataset huts = load_dataset(fixture_path("datasets/HUTS"), {});
    for (const std::string& name : list_folder(folder / "T")) {
      if (name != "mine.md" && name != "T_A.txt") std::filesystem::remove(folder / ("T/" + name));
    }
    save_dataset(
        huts, folder / "T", [](const std::string& note) { FAIL(note); }, "tu");
    CHECK(dump(load_dataset(folder / "T", {})) == dump(huts));
    CHECK(list_folder(folder / "T").back() == "mine.md");
    CHECK(list_folder(folder.path()) == Strings{"T"});
  }
}

TEST_CASE("version 1 of the layout in text and npz files is read") {
  std::string expected = dump(load_dataset(fixture_path("datasets/v1.h5"), {}));
  CHECK(dump(load_dataset(fixture_path("datasets/v1.npz"), {})) == expected);
  const std::string sorted = "{fast|slow}: 0 1 -1 1 0";  // Text keeps no order of categories.
  expected.replace(expected.find("{slow"), sorted.size(), sorted);
  CHECK(dump(load_dataset(fixture_path("datasets/v1.graphml"), {})) == expected);
  const TempFolder folder;
  write_file(folder / "a.gml", "# napgnn-layout-3\ngraph [ node [ id 0 ] ]");
  CHECK_THROWS_WITH(load_dataset(folder / "a.gml", {}), Mentions("use a newer napgnn"));
}

TEST_CASE("edges are counted as a plain set counts them, over many blocks of nodes") {
  Random random(3);
  Dataset data{.node_offsets = {0, 9000}};
  std::set<std::pair<int32_t, int32_t>> pairs;
  for (int i = 0; i < 5000; ++i) {
    const int32_t src = data.src.emplace_back(random.below(90) * 101);
    pairs.emplace(src, data.dst.emplace_back(random.below(90) * 101));
  }
  EdgeCounts expected{.repeats = 5000 - std::ssize(pairs)};
  for (const auto& [src, dst] : pairs) {
    expected.one_way += pairs.contains({dst, src}) ? 0 : 1;
    expected.simple += src < dst || !pairs.contains({dst, src}) ? 1 : 0;
  }
  const EdgeCounts counts = count_edges(data);
  CHECK(std::array{counts.simple, counts.one_way, counts.repeats} ==
        std::array{expected.simple, expected.one_way, expected.repeats});
}

}  // namespace napgnn::test
