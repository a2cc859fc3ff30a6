// The info and convert commands, and the public data sets.

#include <array>
#include <cmath>
#include <map>
#include <sstream>

#include "core/atomic_file.hpp"
#include "datasets/load/load.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace napgnn::test {
namespace {

using Strings = std::vector<std::string>;

/// The first `count` fields of the rows of a table, without its header.
std::vector<Strings> rows_of(const std::string& table, size_t count) {
  std::istringstream text(read_file(shared_path(table)));
  std::vector<Strings> rows;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("path,")) continue;
    std::istringstream fields(line);
    for (std::string& field : rows.emplace_back(count)) std::getline(fields, field, ',');
  }
  return rows;
}

auto HasKey(const std::string& key, const std::string& value) {
  return Mentions(concat('"', key, "\":", value, ","));
}

/// A sum in which a value's weight depends on its row and column.
template <class T>
double weighted_sum(const std::vector<T>& values, int64_t width = 1) {
  double sum = 0;
  const T* value = values.data();
  for (int64_t row = 0, rows = std::ssize(values) / width; row < rows; ++row) {
    for (int64_t i = 0; i < width; ++i)
      sum += static_cast<double>(*value++) * static_cast<double>((row % 7 + 1) * (i % 5 + 1));
  }
  return sum;
}

double weighted_sum(const std::vector<Column>& columns) {
  double sum = 0;
  for (const Column& column : columns)
    sum += weighted_sum(column.codes) + weighted_sum(column.numbers, column.width);
  return sum;
}

/// Of the edges, the node columns, the edge columns, the graph columns and sizes, and the splits.
using Fingerprint = std::array<double, 5>;

Fingerprint fingerprint(const Dataset& data) {
  std::vector<int64_t> sizes;
  for (int64_t g = 0; data.num_graphs() > 1 && g < data.num_graphs(); ++g) {
    sizes.push_back(data.node_offsets[g + 1] - data.node_offsets[g]);
  }
  int64_t splits = 0;
  for (int64_t k = 0; k < std::ssize(data.splits); ++k) {
    for (const int64_t row : data.splits[k].train) splits += (k + 1) * row;
    for (const int64_t row : data.splits[k].val) splits += (k + 1) * 2 * row;
    for (const int64_t row : data.splits[k].test) splits += (k + 1) * 3 * row;
  }
  return {weighted_sum(data.src) + 2 * weighted_sum(data.dst), weighted_sum(data.node_columns),
          weighted_sum(data.edge_columns), weighted_sum(data.graph_columns) + weighted_sum(sizes),
          static_cast<double>(splits)};
}

/// The same sums, from the files as NumPy and SciPy read them.
const std::map<std::string, Fingerprint> kFingerprints = {
    {"npz/citeseer.npz", {94444082, 1299933, 0, 0, 0}},
    {"npz/cora_ml.npz", {144049529, 248328.7133001, 0, 0, 0}},
    {"npz/minesweeper.npz", {2369833387, 93563, 0, 0, 4810574486}},
    {"npz/polblogs.npz", {171840644, 2930, 76357, 0, 0}},
    {"npz/texas_4_classes.npz", {304865, 189849, 0, 0, 1572826}},
    {"npz/tolokers.npz", {40878984597, 644284.6102626, 0, 0, 6656828254}},
    {"tu/Cuneiform", {816808656, -334344.0071565, 28896.36751456, 38108, 0}},
    {"tu/IMDB-BINARY.zip", {46400753642, 0, 0, 81604, 0}},
    {"tu/MUTAG.zip", {149897458, 6633, 13838, 13756, 0}},
    {"tu/NCI1.zip", {195451224264, 851231, 0, 499294, 0}},
    {"tu/PROTEINS.zip", {41912287301, 1475507, 0, 179085, 0}},
    {"linqs/citeseer", {75377489, 1302445, 0, 0, 0}},
    {"linqs/cora", {76005101, 637183, 0, 0, 0}},
    {"planetoid/cora", {170870909, 639575, 0, 0, 7021730}},
    {"ogb/ogbg-molbace", {17283985740, 1415044, 410586, 209948, 1264958}},
    {"ogb/ogbg-molesol", {1386894258, 415810, 110930, 45848.74800955, 794862}},
};

const std::map<std::string, std::string> kLabels = {{"csv/political-books", "political_ideology"},
                                                    {"csv/lastfm", "target"},
                                                    {"graphml/football.graphml", "value"},
                                                    {"graphml/karate.graphml", "Faction"},
                                                    {"graphml/adjnoun.graphml", "value"},
                                                    {"gml/football.gml", "value"},
                                                    {"json/miserables.json", "group"}};

}  // namespace

TEST_CASE("info describes a data set") {
  const std::string huts = fixture_path("datasets/HUTS");
  CHECK(run_napgnn({"info", huts, "--json"}).out ==
        R"({"graphs":3,"nodes":8,"edges":8,"simple_edges":4,"loops":0,"repeats":0,"directed":false,)"
        R"("node_features":3,"edge_features":0,"task":"classification","level":"graph","classes":2,)"
        R"("labelled":3,"splits":0,"min_degree":0,"median_degree":1.0,"mean_degree":1.0,"max_degree":2,)"
        R"("degree_histogram":[3,2,3],"components":5,"largest_component":3,"class_counts":[1,2],)"
        R"("homophily":null,"adjusted_homophily":null})"
        "\n");
  CHECK_THAT(run_napgnn({"info", huts}).out, Mentions("classes        -1 (1), 1 (2)\n"));
  CHECK_THAT(run_napgnn({"info", fixture_path("datasets/v1.h5")}).out,
             Mentions("x: 2 numbers (1 missing)") && Mentions("graph multilabel") &&
                 Mentions("2 (the first: 1 train, 0 val, 1 test)"));
  // Classes 0 1 0 1 0 on a ring with the chord 0-2: 2 of 6 edges stay in a class, and chance is (8² + 4²) /
  // 12².
  CHECK_THAT(run_napgnn({"info", fixture_path("datasets/fortran_order.npz")}).out,
             Mentions("0.333 of edges stay in a class; -0.500 adjusted"));
  const Outcome sparse = run_napgnn({"info", fixture_path("datasets/sparse.npz"), "--json"});
  CHECK_THAT(sparse.out, HasKey("labelled", "2"));
  CHECK_THAT(sparse.err, Mentions("note: ") && Mentions("metadata"));
}

TEST_CASE("convert replaces a file only with --force, and only by a whole one") {
  const TempFolder folder;
  const std::string huts = fixture_path("datasets/HUTS");
  const std::string output = folder / "out.h5";
  const Outcome first = run_napgnn({"convert", huts, output, "--json"});
  CHECK(first.status == 0);
  CHECK(run_napgnn({"info", output, "--json"}).out.starts_with(first.out.substr(0, first.out.find('}'))));
  const std::string bytes = read_file(output);

  const std::string other = fixture_path("datasets/v1.h5");
  const auto refused = [&](const Outcome& result, int status, const std::string& message) {
    CHECK(result.status == status);
    CHECK(result.out.empty());
    CHECK(result.err == "error: " + message + "\n");
    CHECK((read_file(output) == bytes));
    CHECK(list_folder(folder.path()) == Strings{"out.h5"});
  };
  refused(run_napgnn({"convert", other, output}), 1, output + ": it exists; give --force to replace it");
  refused(run_napgnn({"convert", other, output, "--force"}, 3000), 1,
          output + ": cannot write: File too large");
  refused(run_napgnn({"convert", other, folder / "no/a.h5"}), 1,
          folder / "no/a.h5: cannot write: No such file or directory");
  CHECK(run_napgnn({"convert", other, folder / "out.xyz"}).status == 2);

  refused(run_napgnn({"convert", output, output, "--force"}), 1,
          output + ": it is an input, which is never replaced; name another output");
  CHECK(run_napgnn({"convert", other, output, "--force"}).status == 0);
  CHECK(load_dataset(output, {}).num_nodes() == 5);
}

TEST_CASE("public data sets have their true counts and values, also as HDF5", "[shared]") {
  const std::vector<Strings> rows = rows_of("data/manifest.csv", 9);
  REQUIRE(rows.size() > kFingerprints.size());
  for (const Strings& row : rows) {
    CAPTURE(row[0]);
    const TempFolder folder;
    Strings call = {"convert", shared_path("data/" + row[0]), folder / "a.h5", "--json"};
    if (kLabels.contains(row[0])) call.insert(call.end(), {"--label", kLabels.at(row[0])});
    const Outcome result = run_napgnn(call);
    const bool drops = row[0] == "linqs/citeseer";
    if (drops) CHECK_THAT(result.err, Mentions("dropped 17 of " + row[4]));
    CHECK_THAT(result.out, HasKey("graphs", row[2]) && HasKey("nodes", row[3]) &&
                               HasKey("edges", std::to_string(std::stoi(row[4]) - (drops ? 17 : 0))) &&
                               HasKey("simple_edges", row[5]));
    if (!row[6].empty()) CHECK_THAT(result.out, HasKey("node_features", row[6]));
    if (!row[7].empty()) CHECK_THAT(result.out, HasKey("classes", row[7]));
    // A list or table of edges that does not say it is undirected is kept as given.
    const bool silent = (row[1] == "edgelist" || row[1] == "csv") && row[0] != "edgelist/as20graph.txt";
    if (!row[8].empty())
      CHECK_THAT(result.out, HasKey("directed", row[8] == "yes" || silent ? "true" : "false"));
    if (!kFingerprints.contains(row[0])) continue;
    const Dataset data = load_dataset(folder / "a.h5", {});
    const Fingerprint found = fingerprint(data);
    for (size_t i = 0; i < found.size(); ++i) {
      CAPTURE(i, found[i]);
      CHECK(std::abs(found[i] - kFingerprints.at(row[0])[i]) < 1e-3);
    }
    if (!row[0].ends_with("citeseer") && !row[0].ends_with("citeseer.npz")) continue;
    const Column& label = data.node_columns.back();
    CHECK(data.node_ids[0] == "100157");
    CHECK(label.categories[label.codes[0]] == "Agents");
  }
}

TEST_CASE("awkward files have their listed values", "[shared]") {
  for (const auto& [name, values] : std::vector<std::pair<std::string, std::string>>{
           {"csv/semicolon_decimal_comma.csv", "weight 1: 0.5 1.25 12 0.075000003 3.5\n"},
           {"graphml/defaults_isolated.graphml", "node load feature 1: 1.5 4 1.5 1.5\n"},
           {"graphml/defaults_isolated.graphml", "edge weight weight 1: 2 0.25\n"},
           {"graphml/keys_after_use.graphml", "nodes p|q|r\nnode height feature 1: 10 20 30\n"},
           {"gml/duplicate_labels_entities.gml", "{Café|Salt & Pepper|The \"Corner\"}: 1 1 2 0\n"},
           {"dot/quoted_ids_subgraphs.dot",
            "nodes intake|credit check|in -> out|the \"big\" store|dispatch\n"},
           {"json/edges_key_string_ids.json", "0>1 0>1 2>0 2>2\nnodes Zürich HB|Bern|Chur|Sion\n"}}) {
    CHECK_THAT(outcome(shared_path("awkward/" + name)), Mentions(values));
  }
}

TEST_CASE("awkward files have their listed outcome", "[shared]") {
  const std::vector<Strings> rows = rows_of("awkward/expected.csv", 6);
  REQUIRE(rows.size() >= 6);
  for (const Strings& row : rows) {
    CAPTURE(row[0]);
    const Outcome result = run_napgnn({"info", shared_path("awkward/" + row[0]), "--json"});
    CHECK(result.status == (row[1] == "loads" ? 0 : 1));
    if (row[1] == "loads") {
      CHECK_THAT(result.out,
                 HasKey("graphs", row[2]) && HasKey("nodes", row[3]) && HasKey("simple_edges", row[4]));
    }
    std::istringstream parts(row[5]);
    for (std::string part; std::getline(parts >> std::ws, part, ';');) CHECK_THAT(result.err, Mentions(part));
  }
}

}  // namespace napgnn::test
