#include <cmath>
#include <map>

#include "core/atomic_file.hpp"
#include "core/names.hpp"
#include "core/random.hpp"
#include "datasets/formats/common/array_label.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/io/hdf5.hpp"
#include "datasets/io/npz.hpp"
#include "datasets/load/load.hpp"
#include "dump.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

std::string fixture(const std::string& name) { return fixture_path("datasets/" + name); }

std::string npz_outcome(const std::map<std::string, Array<double>>& arrays) {
  const TempFolder folder;
  NpzWriter writer(folder / "g.npz");
  for (const auto& [name, array] : arrays) writer.write(name, array.shape, array.values);
  writer.commit();
  return outcome(folder / "g.npz");
}

Files with(Files files, const std::string& name, const std::string& text) {
  files[name] = text;
  return files;
}

const Files kTu = {{"T_A.txt", "1, 2\n2, 1\n3, 3\n"},
                   {"T_graph_indicator.txt", "1\n1\n2\n"},
                   {"T_node_attributes.txt", "0.5, 1\n-2, 3\n4, 5\n"}};
const Files kLinqs = {{"a.content", "p9\t0\t1.5\tNeural Nets\n007\t1\t0\tAI\n7\t1\t1\t?\n"},
                      {"a.cites", "p9\t007\n7\tp9\n"}};

}  // namespace

TEST_CASE("version 1 of the HDF5 format is read, and survives a round trip") {
  const std::string expected =
      "offsets 0 3 5 / 0 2 3\nundirected 0>1 2>2 4>3\nnodes a|é 😀||007|e,\"f\"\ngraphs one|two\n"
      "node x feature 2: 0.5 -1 nan 0 2 3 4 5 6 7\nnode km/h %2F attribute {slow|fast}: 1 0 -1 0 1\n"
      "edge weight weight 1: 1 2 0.25\nedge . feature {only}: 0 0 0\ngraph y flags 2: 0 1 nan 1\n"
      "graph split 0 / / 1\ngraph split / 0 1 /\n";
  CHECK(outcome(fixture("v1.h5")) == expected);
  const TempFolder folder;
  save_dataset(load_dataset(fixture("v1.h5"), {}), folder / "a.H5", {});
  std::filesystem::rename(folder / "a.H5", folder / "no-extension");
  CHECK(outcome(folder / "no-extension") == expected);
}

TEST_CASE("the file that the manual writes with h5py is read") {
  CHECK(outcome(fixture("molecules.h5")) ==
        "offsets 0 3 5 / 0 2 3\nundirected 0>1 0>2 3>4\ngraphs water|nitrogen\n"
        "node element feature {H|N|O}: 2 0 0 1 1\ngraph y label 1: 373 77.5\ngraph split 0 / / 1\n");
}

TEST_CASE("what is not a data set of a known version is refused") {
  const TempFolder folder;
  Hdf5Writer(folder / "other.h5").commit();
  CHECK_THAT(outcome(folder / "other.h5"),
             Mentions("other.h5: it is an HDF5 file, but not a napgnn data set"));
  Hdf5Writer newer(folder / "newer.h5");
  newer.set_text_attribute("/", "format", "napgnn-dataset");
  newer.set_integer_attribute("/", "version", 3);
  newer.commit();
  CHECK_THAT(outcome(folder / "newer.h5"),
             Mentions("version 3, and this napgnn reads versions up to 2; use a newer"));
  write_file(folder / "text.h5", "some words");
  CHECK_THAT(outcome(folder / "text.h5"), Mentions("not an HDF5 file"));
  write_file(folder / "empty.npz", "");
  CHECK_THAT(outcome(folder / "empty.npz"), Mentions("the file is empty"));
  CHECK_THAT(outcome(folder / "absent"), Mentions("absent: cannot read: No such file"));
  CHECK_THAT(folder_outcome({{"notes", "words"}}), Mentions("found no data set in a known format (hdf5, "));
}

TEST_CASE("validation names each broken promise") {
  const Dataset good = load_dataset(fixture("v1.h5"), {});
  const std::vector<std::pair<void (*)(Dataset&), std::string>> faults = {
      {[](Dataset& d) { d.node_offsets.clear(); }, "node_offsets must start at 0"},
      {[](Dataset& d) { d.edge_offsets[1] = 4; }, "edge_offsets must start at 0 and never fall"},
      {[](Dataset& d) { d.edge_offsets[2] = 4; }, "ends at 4, but there are 3 edges"},
      {[](Dataset& d) { d.edge_offsets.push_back(3); }, "edge_offsets: it has 4 entries; expected 3"},
      {[](Dataset& d) { d.dst.pop_back(); }, "dst: it has 2 entries"},
      {[](Dataset& d) { d.dst[0] = 3; }, "edge 0 joins nodes 0 and 3, but its graph has the nodes 0 to 2"},
      {[](Dataset& d) { d.src[0] = -1; }, "edge 0 joins nodes -1"},
      {[](Dataset& d) { d.node_ids.pop_back(); }, "node_ids: it has 4"},
      {[](Dataset& d) { d.graph_ids.pop_back(); }, "graph_ids: it has 1"},
      {[](Dataset& d) { d.node_columns[0].width = 0; }, "do not make rows of 0"},
      {[](Dataset& d) { d.node_columns[0].width = 5; }, "'x': it has 2 rows; expected 5, one per node"},
      {[](Dataset& d) { d.node_columns[0].numbers[7] = INFINITY; },
       "node 3, value 1 (counting from 0) is inf"},
      {[](Dataset& d) { d.node_columns[0].role = Role::kLabel; }, "one label at most"},
      {[](Dataset& d) { d.node_columns[0].role = Role::kWeight; }, "one weight at most"},
      {[](Dataset& d) { d.node_columns[1].name = "x"; }, "a name of its own"},
      {[](Dataset& d) { d.node_columns[1].codes[1] = 2; }, "node 1 has the code 2"},
      {[](Dataset& d) { d.node_columns[1].categories[0] = "fast"; }, "'fast' is listed twice"},
      {[](Dataset& d) { d.edge_columns[0].numbers[0] = NAN; }, "expected a weight"},
      {[](Dataset& d) { d.graph_columns[0].numbers[0] = 2; }, "expected 0 or 1"},
      {[](Dataset& d) { d.splits[0].level = Level::kNode; }, "the labels are on graphs"},
      {[](Dataset& d) { d.splits[0].val = {2}; }, "split 0: val has graph 2; expected 0 to 1"},
      {[](Dataset& d) { d.splits[1].val.push_back(1); }, "graph 1 twice"},
      {[](Dataset& d) { d.splits[1].test = {0}; }, "split 1: graph 0 is in both val and test"}};
  for (const auto& [fault, message] : faults) {
    Dataset data = good;
    fault(data);
    CHECK_THROWS_WITH(validate(data), Mentions(message));
  }
}

TEST_CASE("npz files as NumPy writes them") {
  CHECK(outcome(fixture("fortran_order.npz")) ==
        "offsets 0 5 / 0 6\ndirected 0>1 1>2 2>3 3>4 4>0 0>2\n"
        "node x feature 3: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14\nnode y label {0|1}: 0 1 0 1 0\n");
  CHECK(outcome(fixture("big_endian.npz")) ==
        "offsets 0 4 / 0 4\ndirected 0>1 1>0 1>2 3>2\n"
        "node x feature 2: 0.5 -1 2 0 0.25 8 -3 1\nnode y label {0|1|2}: 1 0 2 1\n");
  CHECK_THAT(outcome(fixture("compressed_bool_masks.npz")),
             Mentions("offsets 0 7 / 0 8\ndirected 0>1 1>0 1>2 2>1 3>4 4>3 0>4 4>0\n") &&
                 Mentions("node split 0 1 2 / 3 4 / 5 6\n"));
  CHECK_THAT(
      outcome(fixture("sparse.npz")),
      Mentions("offsets 0 3 / 0 3\ndirected 0>1 0>2 2>0\nnodes p|qé|r\nnode x feature 2: 0 0.5 0 0 3 0\n"
               "node y label {web|db}: 1 -1 0\nedge weight weight 1: 1 2 1\n") &&
          Mentions("not used: metadata"));
  CHECK_THAT(outcome(fixture("papers.npz")),
             Mentions("papers.npz: the archive is truncated or not a complete zip file"));
}

TEST_CASE("npz layouts") {
  const Array<double> pairs = {{2, 2}, {0, 1, 2, 0}};
  CHECK(npz_outcome({{"edges", pairs},
                     {"train_masks", {{2, 3}, {1, 0, 0, 0, 1, 0}}},
                     {"val_mask", {{3, 2}, {0, 1, 1, 0, 0, 0}}},
                     {"test_idx", {{1}, {2}}}}) ==
        "offsets 0 3 / 0 2\nundirected 0>1 2>0\nnode split 0 / 1 / 2\nnode split 1 / 0 / 2\n");
  CHECK(npz_outcome({{"edge_index", pairs},
                     {"edge_attr", {{2}, {7, 8}}},
                     {"edge_weight", {{2, 1}, {3, 4}}},
                     {"y", {{4, 1}, {0.5, NAN, 1, 2}}}}) ==
        "offsets 0 4 / 0 2\ndirected 0>2 1>0\nnode y label 1: 0.5 nan 1 2\nedge weight weight 1: 3 4\n"
        "edge x feature 1: 7 8\n");
  const auto beside_edges = [&pairs](const std::string& name, const Array<double>& array) {
    return npz_outcome({{"edge_index", pairs}, {"x", {{3}, {1, 2, 3}}}, {name, array}});
  };
  CHECK_THAT(beside_edges("y", {{2}, {0, 1}}), Mentions("g.npz: y: it is for 2 nodes, but x is for 3"));
  CHECK_THAT(beside_edges("edge_attr", {{3}, {0, 1, 2}}), Mentions("expected 2 rows, one per edge"));
  CHECK_THAT(beside_edges("train_mask", {{3}, {0, 1, 2}}), Mentions("a mask holds only 0 and 1"));
  CHECK_THAT(npz_outcome({{"edges", pairs}, {"x", {{3}, {0, 1e300, 0}}}}), Mentions("node 1, value 0"));
  CHECK_THAT(npz_outcome({{"edges", {{1, 2}, {0, 2e9}}}}), Mentions("add num_nodes"));
  CHECK_THAT(npz_outcome({{"edges", {{1, 2}, {0, 0.5}}}}), Mentions("entry 1 is 0.5"));
  CHECK_THAT(npz_outcome({{"arr_0", pairs}}), Mentions("found no edges") && Mentions("arr_0"));
  const auto sparse = [&pairs](double column, double width) {
    return npz_outcome({{"edges", pairs},
                        {"attr_data", {{1}, {5}}},
                        {"attr_indices", {{1}, {column}}},
                        {"attr_indptr", {{4}, {0, 0, 1, 1}}},
                        {"attr_shape", {{2}, {3, width}}}});
  };
  CHECK_THAT(sparse(1, 2), Mentions("node x feature 2: 0 0 0 5 0 0"));
  CHECK_THAT(sparse(2, 2), Mentions("column 2 is outside [3, 2]"));
  CHECK_THAT(sparse(1, 1e15), Mentions("half of this machine's memory"));
}

TEST_CASE("an array of labels chooses its task") {
  const auto label = [](bool integers, int64_t width, const std::vector<double>& values) {
    return dump(label_from_array({"y", width, values, integers}, false, [](const std::string& /*note*/) {}));
  };
  CHECK(label(true, 1, {10, -100, 2, 10}) == "y label {2|10}: 1 -1 0 1");
  CHECK(label(true, 1, {1, -1, 1}) == "y label {-1|1}: 1 0 1");
  CHECK(label(false, 1, {1, 0, NAN, -1, 2, 1}) == "y label {0|1|2}: 1 0 -1 -1 2 1");
  CHECK(label(true, 1, {1, 0, -1, 1}) == "y attribute 1: 1 0 -1 1");
  CHECK(label(false, 1, {10, 2, 10}) == "y label {2|10}: 1 0 1");
  CHECK(label(false, 1, {1.5, 2, 1.5}) == "y label 1: 1.5 2 1.5");
  CHECK(label(false, 1, {0, 1, 2}) == "y label 1: 0 1 2");
  CHECK(label(true, 2, {0, 1, -1, 1}) == "y flags 2: 0 1 nan 1");
  CHECK(label(false, 2, {0, 1, -1, 1}) == "y label 2: 0 1 -1 1");
  CHECK_THROWS_WITH(label_from_array({"y", 1, {0, 2}, true, {"a", "b"}}, false, {}), Mentions("the class 2"));
}

TEST_CASE("categories are in natural order") {
  const auto sorted = [](const std::vector<std::string>& names) {
    CategoryBuilder builder;
    for (const std::string& name : names) builder.add(name);
    return dump(std::move(builder).finish("c", Role::kFeature));
  };
  CHECK(sorted({"10", "-1", "", "2.5", "-3", "10"}) == "c feature {-3|-1|2.5|10}: 3 1 -1 2 0 3");
  CHECK(sorted({"b", "a10", "a2", "a02", "9"}) == "c feature {9|a02|a2|a10|b}: 4 3 2 1 0");
}

TEST_CASE("a TU set is found however it is named or packed") {
  const std::string expected =
      "offsets 0 4 6 8 / 0 6 8 8\nundirected 0>1 1>0 1>2 2>1 0>2 2>0 4>5 5>4\nnodes 1|2|3|4|5|6|7|8\n"
      "graphs 1|2|3\nnode type feature {0|1|2}: 0 1 0 2 1 1 0 2\ngraph y label {-1|1}: 1 0 1\n";
  for (const char* name : {"HUTS", "HUTS/", "HUTS/HUTS_node_labels.txt", "HUTS.tar.gz"}) {
    CHECK(outcome(fixture(name)) == expected);
  }
  Files packed = {
      {"__MACOSX/Hütten/._HUTS_A.txt", "junk"}, {"Hütten/._HUTS_A.txt", "junk"}, {".DS_Store", ""}};
  for (const std::string& name : list_folder(fixture("HUTS"))) {
    packed["Hütten/" + (name == "HUTS_A.txt" ? "huts_a.TXT" : name)] = read_file(fixture("HUTS/" + name));
  }
  const TempFolder folder;
  write_zip(folder / "download", packed);
  CHECK(outcome(folder / "download") == expected);
  CHECK_THAT(outcome(fixture("")), Mentions("it holds 2 data sets (BEADS/BEADS, HUTS/HUTS)"));
}

TEST_CASE("TU columns follow nodes and edges that are out of order") {
  CHECK(folder_outcome({{"T_A.txt", "3, 1\n2, 2\n"},
                        {"T_graph_indicator.txt", "2\n1\n2\n"},
                        {"T_node_labels.txt", "10, 1.0\n9, 1\nNA, 0\n"},
                        {"T_edge_labels.txt", "4\n5\n"},
                        {"T_edge_attributes.txt", "0.5,\n2,3\n"},
                        {"T_graph_attributes.txt", "7\n8\n"}}) ==
        "offsets 0 1 3 / 0 1 2\ndirected 0>0 2>1\nnodes 2|1|3\ngraphs 1|2\n"
        "node type_0 feature {9|10}: 0 1 -1\nnode type_1 feature {0|1}: 1 1 0\n"
        "edge x feature 2: 2 3 0.5 nan\nedge type feature {4|5}: 1 0\ngraph y label 1: 7 8\n");
  CHECK_THAT(folder_outcome(with(kTu, "T_graph_labels.txt", "1\n0.5\n")), Mentions("y label 1: 1 0.5"));
  CHECK_THAT(folder_outcome(with(kTu, "T_graph_labels.txt", "1,0\n0,0\n")), Mentions("y flags 2: 1 0 0 0"));
  CHECK_THAT(folder_outcome(with(kTu, "T_graph_label.txt", "1\n0\n")),
             Mentions("T_graph_label.txt: not used"));
}

TEST_CASE("text loads as people save it") {
  const std::string clean = folder_outcome(kTu);
  REQUIRE_THAT(clean, Mentions("x feature 2: 0.5 1 -2 3 4 5"));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kTu.at("T_node_attributes.txt")) utf16.append(1, letter).append(1, '\0');
  for (const std::string& text :
       std::vector<std::string>{utf16, "\xEF\xBB\xBF.5,1\r\n-2,3\r\n\r\n4,5", "0.5,1\r-2,3\r4,5\r",
                                "\n 0.5 \t1\n-2\t3\t\n4\t5\n\n", "0,5;1\n;\n-2;3\n4;5\n",
                                "  5e-1   +1 \n-2\t3\n4 5\n", "\"0.5\",\"1\",\n-2,3,\n4,5,\n"}) {
    CHECK(folder_outcome(with(kTu, "T_node_attributes.txt", text)) == clean);
  }
}

TEST_CASE("broken TU files name the line and the cause") {
  CHECK_THAT(outcome(fixture("BEADS")),
             Mentions("BEADS_node_attributes.txt: line 4: 2 values where 3 were expected"));
  const auto broken = [](const std::string& part, const std::string& text) {
    return folder_outcome(with(kTu, "T_" + part + ".txt", text));
  };
  CHECK_THAT(broken("A", "1, 2\n\n0, 1\n"), Mentions("T_A.txt: line 3: there is no node 0"));
  CHECK_THAT(broken("A", "1, 3\n"), Mentions("line 1: the edge joins graphs 1 and 2"));
  CHECK_THAT(broken("A", "1, 1.5\n"), Mentions("value 2 is '1.5'; expected a whole number"));
  CHECK_THAT(broken("A", ""), Mentions("it has no edges"));
  CHECK_THAT(broken("graph_indicator", "1\n1\n2000000000\n"), Mentions("line 3: the graph id is"));
  CHECK_THAT(broken("graph_labels", "1\n"), Mentions("it has 1 rows; expected 2, one per graph"));
  CHECK_THAT(broken("node_attributes", "1\n1e39\n1\n"),
             Mentions("line 2: value 1 is '1e39'; expected a finite"));
  CHECK_THAT(folder_outcome({{"T_A.txt", "1, 2\n"}}), Mentions("T_graph_indicator.txt: the file is missing"));
}

TEST_CASE("LINQS keeps ids and class names, and points from citing to cited") {
  const std::string expected =
      "offsets 0 3 / 0 2\ndirected 1>0 0>2\nnodes p9|007|7\nnode x feature 2: 0 1.5 1 0 1 1\n"
      "node y label {AI|Neural Nets}: 1 0 -1\n";
  CHECK(folder_outcome(kLinqs) == expected);
  CHECK_THAT(folder_outcome(with(kLinqs, "a.cites", "p9 007\nzz 7\n7 p9")),
             Mentions(expected) && Mentions("dropped 1 of 3 edges") && Mentions("'zz'"));
  CHECK_THAT(folder_outcome(with(kLinqs, "a.cites", "1 2\n")), Mentions("every edge names an id"));
  CHECK_THAT(folder_outcome(with(kLinqs, "a.content", "7 1 a\n7 0 b\n")),
             Mentions("line 2: the id '7' is repeated"));
}

TEST_CASE("a damaged file gives an error, or no wrong value") {
  const TempFolder folder;
  write_zip(folder / "tu.zip", kTu);
  Random random(7);
  for (const std::string& original :
       {fixture("v1.h5"), fixture("sparse.npz"), fixture("big_endian.npz"), folder / "tu.zip"}) {
    const std::string bytes = read_file(original);
    const std::string whole = dump(load_dataset(original, {}));
    const std::string copy = folder / ("damaged" + std::filesystem::path(original).extension().string());
    for (int trial = 0; trial < 150; ++trial) {
      std::string damaged = bytes;
      const int64_t at = random.below(std::ssize(bytes));
      const bool cut = trial % 5 == 0;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 + random.below(255)));
      write_file(copy, cut ? bytes.substr(0, at) : damaged);
      const std::string result = outcome(copy);
      CAPTURE(original, at, cut, result);
      if (result.starts_with("error: " + copy)) continue;
      CHECK_FALSE(cut);
      // No checksum covers the name of a zip's member, so one whose name is hit is reported as not used.
      const bool renamed = Archive::recognises(bytes) && Archive(copy).names() != Archive(original).names();
      CHECK((result.starts_with(whole) || (renamed && Mentions("not used").match(result))));
    }
  }
}

TEST_CASE("damage that libarchive does not notice is reported") {
  const TempFolder folder;
  std::string bytes = read_file(fixture("HUTS.tar.gz"));
  bytes[bytes.size() - 8] ^= 1;  // The checksum.
  write_file(folder / "a.tgz", bytes);
  CHECK_THAT(outcome(folder / "a.tgz"), Mentions("its checksum is wrong"));
  bytes = read_file(fixture("big_endian.npz"));
  bytes[bytes.find("y.npy")] = 'z';
  write_file(folder / "a.npz", bytes);
  CHECK_THAT(outcome(folder / "a.npz"), Mentions("a.npz: not used: z\n"));
}

TEST_CASE("damaged text gives an error or a valid data set") {
  Random random(8);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    Files files = trial % 2 == 0 ? kTu : kLinqs;
    std::string& text = std::next(files.begin(), random.below(std::ssize(files)))->second;
    text[random.below(std::ssize(text))] = "\n\r\t ,;\"-9e\xFF"[random.below(12)];
    if (trial % 3 == 0) text.resize(random.below(std::ssize(text)));
    std::string result;
    CHECK_NOTHROW(result = folder_outcome(files));  // Only an Error is caught inside.
    refused += result.starts_with("error: ") ? 1 : 0;
  }
  CHECK(refused > 100);
}

}  // namespace napgnn::test
