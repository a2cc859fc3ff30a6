// Each text format's grammar, tables as people save them, and the published layouts.

#include "core/atomic_file.hpp"
#include "datasets/formats/pickle.hpp"
#include "datasets/io/gzip.hpp"
#include "datasets/io/npy.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

using namespace std::string_literals;

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string graphml(const std::string& keys, const std::string& members) {
  return "<graphml>" + keys + "<graph edgedefault='directed'>\n" + members + "</graph></graphml>";
}

}  // namespace

TEST_CASE("edge lists") {
  check_cases({
      {"a", "# c\n0\t1\n0 2\n\n  2   2  \n1 0 # back\n", "offsets 0 3 / 0 4\ndirected 0>1 0>2 2>2 1>0\n"},
      {"a.txt", "9007199254740993 7\n7 9007199254740992\n07 7",
       "2>0 0>1 3>0\nnodes 7|9007199254740992|9007199254740993|07\n"},
      {"a.txt", "% sym unweighted\n1 2 0,5\n2 3 2,25\n",
       "undirected 0>1 1>2\nnodes 1|2|3\nedge weight weight 1: 0.5 2.25\n"},
      {"a.txt", "a b {'weight': 2, 'k': 'x, }'}\nb c {'weight': np.float64(0.5), 'k': 'x, }'}\n",
       "edge weight weight 1: 2 0.5\nedge k feature {x, }}: 0 0\n"},
      {"a.txt", "1 2\n2 3 4\n", "weight 1: 1 4\nnote: a.txt: the weight is 1 where none is given (1 edge)"},
      {"a.tsv", "New York\tRome\nRome\tSan Jose\n", "0>1 1>2\nnodes New York|Rome|San Jose\n"},
      {"a.mtx", "p q\nq r\n", "it has no %%MatrixMarket banner, and is read as an edge list"},
      {"a.txt", "1 2\n2 3\n4\n", "error: a.txt: line 3: 1 value where 2 were expected"},
      {"a.txt", "a b\nb c\nNew York b\n", "line 3: 3 values where 2 were expected"},
      {"a.txt", "1 2 {'weight': 1}\n2 3 {'weight':", "line 2: the dictionary of attributes is broken"},
      {"a.txt", "<!DOCTYPE html>\n<html lang=en>", "the content is an HTML page"},
      {"a.txt", "# only this\n", "the file is empty"},
  });
}

TEST_CASE("a table loads however it was saved") {
  const std::string clean = "source,target,weight\nKöln,b,0.5\nb,c,1250.25\n";
  const std::string expected =
      "offsets 0 3 / 0 2\ndirected 0>1 1>2\nnodes Köln|b|c\nedge weight weight 1: 0.5 1250.25\n";
  const std::string latin1 = "source,target,weight\r\nK\xF6ln,b,0.5\r\nb,c,1250.25\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : latin1) utf16.append({letter, '\0'});
  CHECK(file_outcome("a.csv", clean) == expected);
  CHECK_THAT(file_outcome("a.csv", latin1), Mentions("line 2: the text is not valid UTF-8; give --encoding"));
  for (const std::string& text : std::vector<std::string>{
           "\xEF\xBB\xBF" + clean, utf16, gzip(clean.substr(0, 9)) + gzip(clean.substr(9)),
           "SOURCE;Target;weight\rKöln;b;0,5\r;;\rb;c;1.250,25\r",
           "sep=|\nweight|to|from\n0.5|b|Köln\n1250.25|c|b",
           "Roads, in 2020,\n\nsource,target,weight,\nKöln , b,0.5,\nb,c,\"1,250.25\",\n",
           "\"src\"\t\"dst\"\t\"weight\"\n\"Köln\"\t\"b\"\t\"0.5\"\n# later\n\"b\"\t\"c\"\t\"1250.25\"\n",
           "Köln,b,0.5\nb,c,1250.25\n", "#from,to,weight\nKöln,b,0.5\nb,c,1250.25\n"}) {
    check_cases({{"a.csv", text, expected}});
  }
  const std::string doubtful = "source,target,weight\na,b,\"1,234\"\n";
  check_cases({
      {"a.csv", doubtful,
       "line 2: '1,234' in the column 'weight' may have a decimal mark or a thousands mark; give --decimal"},
      {"a.csv", doubtful, "weight 1: 1234\n", {{"decimal", "point"}}},
      {"a.csv", "from;to;km;cost\na;b;1.234;0,5\n", "give --decimal"},
      {"a.csv", "boss,clerk\nann,bob\nbob,cy\n",
       "nodes ann|bob|cy\nnote: a.csv: line 1: 'boss' and 'clerk' occur nowhere else"},
      {"a.csv", "boss,clerk\nann,bob\n", "nodes boss|clerk|ann|bob\n", {{"header", "no"}}},
      {"a.csv", "day,p,q\n1,a,b\n", "0>1\nnodes b|a\nedge day", {{"endpoints", "q,p"}}},
      {"a.csv", "Source,Target,Type\n#a,\"x\"\"\ny\",Undirected\n", "undirected 0>1\nnodes #a|x\"\ny\n"},
      {"a.csv", "from,to,zip,big\na,b,01234,9007199254740993\nb,c,99,1\n",
       "{99|01234}: 1 0\nedge big attribute {1|9007199254740993}"},
      {"a.csv", "from,to,weight\na,b,1\nb,c,2\nc,d,3kg\n", "error: a.csv: line 4: the weight is '3kg'"},
      {"a.csv", "from,to\na,\"b\nc,\"d\"\n", "line 2: a quoted field is not closed"},
      {"a.csv", "from,to,far\na,b,3 km\n", "edge far attribute {3 km}: 0\n"},
      {"a.csv", "from,to\na,b\n,c\n", "line 3: the edge lacks its source"},
  });
}

TEST_CASE("a node table joins by id, and settings choose its columns") {
  const Files files = {
      {"links.csv", "from,to,km\nb,a,1\na,b,2\nc,a,3\na,a,4\nq,r,5\n"},
      {"people.csv", "Staff list\nage,Name,team,part\n30,a,1,train\nNA,b,2,Test\n50,c,1,train\n20,z,,\n"}};
  CHECK_THAT(
      folder_outcome(files),
      Mentions(
          "directed 1>0 0>1 2>0 0>0 4>5\nnodes a|b|c|z|q|r\nnode age feature 1: 30 nan 50 20 nan nan\n") &&
          Mentions("it has no row for 2 nodes"));
  CHECK_THAT(folder_outcome(files, {{"label", "Team"},
                                    {"split_column", "part"},
                                    {"weight", "km"},
                                    {"undirected", "true"},
                                    {"drop_loops", "true"},
                                    {"largest_component", "true"},
                                    {"standardise", "true"}}),
             Mentions("offsets 0 3 / 0 3\nundirected 1>0 0>1 2>0\nnodes a|b|c\nnode age feature 1: -1 nan 1\n"
                      "node team label {1|2}: 0 1 0\nedge km weight 1: 1 2 3\nnode split 0 2 / / 1\n"));
  CHECK_THAT(folder_outcome(files, {{"label", "age,team"}, {"features", "k*"}}),
             Mentions("node split 0 2 / / 1") && Mentions("node age,team label 2: 30 1 nan 2") &&
                 Mentions("km feature"));
  CHECK_THAT(folder_outcome(files, {{"label", "colour"}}),
             Mentions("column 'colour' for --label; it has age, team"));
  CHECK_THAT(folder_outcome(files, {{"split_column", "age"}}),
             Mentions("holds '30'; expected train, val, test"));
  CHECK_THAT(folder_outcome({{"edges.csv", "from,to\na,b\n"}, {"nodes.csv", "id,k\na,1\na,2\n"}}),
             Mentions("nodes.csv: line 3: the id 'a' is repeated"));
  CHECK_THAT(folder_outcome({{"edges.csv", "from,to\na,b\n"}, {"nodes.csv", "id,k\nA,1\n"}}),
             Mentions("no id in its column 'id'"));
  CHECK_THAT(file_outcome("a.txt", "# undirected\n0 1 5\n1 0 6\n0 1 7\n", {{"drop_duplicates", "true"}}),
             Mentions("undirected 0>1\nedge weight weight 1: 5\n"));
}

TEST_CASE("GraphML") {
  const std::string keys =
      "<key id='w' for='node' attr.name='load' attr.type='double'><default>1.5</default></key>";
  check_cases({
      {"a",
       graphml(keys,
               "<edge source='a' target='b&amp;'/><node id='a'/><node id='b&amp;'><data "
               "key='w'>0x1p+2</data></node>"),
       "directed 0>1\nnodes a|b&\nnode load feature 1: 1.5 4\n"},
      {"a", graphml("", "<node id='a'><graph><node id='a:b'/></graph></node><hyperedge/>"),
       "nodes a|a:b\nnote: a: left out: 1 <hyperedge>"},
      {"a",
       graphml(
           "",
           "<node id='a'/></graph><graph edgedefault='directed'><node id='a'/><edge source='a' target='a'/>"),
       "offsets 0 1 2 / 0 0 1\ndirected 1>1\nnodes a|a\n"},
      {"a", graphml(keys, "<node id='a'><data key='w'>x</data></node>"),
       "line 2: 'load' is 'x', but its type is double"},
      {"a", graphml("", "<node id='a'/>\n<node id='a'/>"), "line 3: the node id 'a' is declared twice"},
      {"a", "<graphml><graph><node id='a'/>", "the file ends before its open elements are closed"},
      {"a",
       graphml("", repeated("<edge source='a' target='a'><graph>", 300) + repeated("</graph></edge>", 300)),
       "nest more than 200"},
  });
}

TEST_CASE("GML") {
  check_cases({
      {"a",
       "Creator \"x\"\ngraph\n[ directed 1 # c\n node [ id 5 label \"Caf&eacute; &#38;\" p 1 p 2 g [ x -1.5 "
       "] ]\n"
       "node [ id 2 label \"b\" ] edge [ source 2 target 5 value 3 ] ]",
       "directed 1>0\nnodes Café &|b\nnode p feature 2: 1 2 nan nan\nnode g.x feature 1: -1.5 nan\n"
       "node id attribute {2|5}: 1 0\nedge value weight 1: 3\n"},
      {"a", "graph [ node [ id 1 label \"a\" ] node [ id 2 label \"a\" ] ]",
       "undirected \nnodes 1|2\nnode label"},
      {"a", "graph [ node [ id 1 ]\nedge [ source 1 target 7 ] ]",
       "line 2: node id 7 is used by an edge but never declared"},
      {"a", "graph [ node [ id 1 ]", "the file ends before its open brackets are closed"},
      {"a", "graph [ " + repeated("a [ ", 300), "nest more than 200"},
  });
}

TEST_CASE("DOT") {
  std::string many;
  for (int i = 0; i < 4000; ++i) many += " n" + std::to_string(i);
  check_cases({
      {"a",
       "/* c */ Strict DiGraph g { edge [weight=2] a:p -> {b; \"c\" + \"\\\"\"} -> b; a -> b [weight=5]; "
       "-1.5 }",
       "directed 0>1 0>2 1>1 2>1\nnodes a|b|c\"|-1.5\ngraphs g\nedge weight weight 1: 5 2 2 2\n"},
      {"a", "graph { a; {node [k=1] b, c [k=2]; d} e; subgraph s {a} subgraph s {e} -- d [t=<<b>x</b>>] }",
       "undirected 0>3 4>3\nnodes a|b|c|d|e\nnode k feature 1: nan 2 2 1 nan\nedge t feature {<b>x</b>}: 0 "
       "0\n"},
      {"a", "graph {\na -> b }", "line 2: found '->' where --"},
      {"a", "digraph { a -> b", "the file ends where"},
      {"a", "digraph " + repeated("{", 300), "nest more than 200"},
      {"a", "digraph { {" + many + "} -> {" + many + "} }", "more than fits in half"},
  });
}

TEST_CASE("Matrix Market and DIMACS") {
  const std::string banner = "%%MatrixMarket matrix ";
  check_cases({
      {"a", banner + "coordinate pattern symmetric\n%\n3 3 1\n2 1\n",
       "offsets 0 3 / 0 1\nundirected 1>0\nnodes 1|2|3\n"},
      {"a", banner + "array real skew-symmetric\n3 3\n1.5D0\n0\n2\n",
       "directed 1>0 0>1 2>1 1>2\nnodes 1|2|3\nedge weight weight 1: 1.5 -1.5 2 -2\n"},
      {"a", banner + "coordinate complex hermitian\n2 2 1\n2 1 3 4\n",
       "weight 1: 3 3\nedge imaginary feature 1: 4 -4\n"},
      {"a", banner + "coordinate integer general\n1 2 1\n1 2 7\n", "0>2\nnodes row1|column1|column2\n"},
      {"a", banner + "coordinate real general\n2 2 2\n1 2 1\n", "2 entries declared; 1 found"},
      {"a", banner + "coordinate real general\n2 2 1\n1 3 1\n", "line 3: the entry (1, 3) is outside"},
      {"a", banner + "coordinate real general\n900000000 900000000 0\n",
       "with the 900000000 nodes that it declares: it would take"},
      {"a", "c x\np max 3 1\nn 3 t\na 1 3 9\n",
       "directed 0>2\nnodes 1|2|3\nnode terminal attribute {t}: -1 -1 0\nedge weight weight 1: 9\n"},
      {"a", "p tw 3 2\n0 1\n1 2\n", "undirected 0>1 1>2\nnote: a: its nodes count from 0"},
      {"a", "p edge 2 1\ne 0 2\n", "line 2: node 0 is outside"},
      {"a", "p edge 3 2\ne 1 2\n", "2 edges declared; 1 found"},
  });
}

TEST_CASE("node-link JSON") {
  check_cases({
      {"a",
       R"({"links":[{"source":"é","target":2,"weight":NaN},{"source":2,"target":2,"weight":4}],"directed":false,)"
       R"("nodes":[{"id":2,"v":[1,2]},{"id":"\u00e9","v":[3,4],"o":{"a":[true,"NaN"]}}]})",
       "undirected 1>0 0>0\nnodes 2|é\nnode v feature 2: 1 2 3 4\nnode o attribute {{\"a\":[true,\"NaN\"]}}: "
       "-1 0\nedge weight weight 1: 1 4\n"},
      {"a", R"({"nodes":[{"name":"x"},{"name":"y"}],"links":[{"source":1,"target":0}]})",
       "directed 1>0\nnodes x|y\n"},
      {"a", R"({"nodes":[{"id":1},{"id":0}],"edges":[{"source":1,"target":0}]})",
       "directed 0>1\nnodes 1|0\n"},
      {"a", "{\"nodes\":[{}],\"links\":[\n{\"source\":0,\"target\":4}]}",
       "line 2: endpoint 4 is outside the 1 nodes listed"},
      {"a", "{\"nodes\":[\n{\"id\":1}}", "line 2: it is not valid JSON"},
      {"a", "{\"nodes\":[", "the file ends before"},
      {"a", "{\"a\":" + repeated("[", 300), "nest more than 200"},
  });
}

TEST_CASE("OGB's raw folders") {
  const Files files = {{"m/raw/num-node-list.csv.gz", gzip("2\n1\n2\n")},
                       {"m/raw/num-edge-list.csv", "1\n0\n1\n"},
                       {"m/raw/edge.csv", "0,1\n1,0\n"},
                       {"m/raw/node-feat.csv", "5\n7\n5\n5\n0\n"},
                       {"m/raw/graph-label.csv", "1.0,\n,\n0.0,1.0\n"},
                       {"m/split/s/train.csv", "2\n0\n"},
                       {"m/split/s/valid.csv", "1\n"},
                       {"m/split/s/test.csv", ""}};
  const std::string expected =
      "offsets 0 2 3 5 / 0 1 1 2\nundirected 0>1 4>3\nnode code_0 feature {0|5|7}: 1 2 1 1 0\n"
      "graph y flags 2: 1 nan nan nan 0 1\ngraph split 0 2 / 1 /\n";
  CHECK(folder_outcome(files) == expected);
  const TempFolder folder;
  write_zip(folder / "m.zip", files);
  CHECK(outcome(folder / "m.zip") == expected);
  Files broken = files;
  broken["m/raw/edge.csv"] = "0,1\n2,0\n";
  CHECK_THAT(folder_outcome(broken), Mentions("edge.csv: line 2: node 2 is outside the 2 of graph 2"));
}

TEST_CASE("GraphSAGE's layout") {
  const std::vector<float> values = {10, 20, 30};
  CHECK(folder_outcome(
            {{"p-G.json", R"({"directed":false,"nodes":[{"id":"u","val":false,"test":true},)"
                          R"({"id":"v","val":false,"test":false},{"id":"w","val":true,"test":false}],)"
                          R"("links":[{"source":0,"target":2}]})"},
             {"p-id_map.json", R"({"w":0,"u":1,"v":2})"},
             {"p-class_map.json", R"({"v":[0,1],"u":[1,1],"w":[0,0]})"},
             {"p-feats.npy", npy_header(Scalar::kFloat, {3, 1}) +
                                 std::string(reinterpret_cast<const char*>(values.data()), 12)}}) ==
        "offsets 0 3 / 0 1\nundirected 0>2\nnodes u|v|w\nnode x feature 1: 20 30 10\nnode y flags 2: 1 1 0 1 "
        "0 0\n"
        "node split 1 / 2 / 0\n");
}

TEST_CASE("Planetoid's pickles, in several protocols") {
  CHECK_THAT(
      outcome(fixture_path("datasets/planetoid")),
      Mentions("offsets 0 6 / 0 4\nundirected 0>1 1>0 3>5 5>3\nnode x feature 2: 1 0 0 2 3 0 0 5 0 0 4 0\n"
               "node y label {0|1}: 0 1 0 0 -1 1\nnode split 0 / 1 2 / 3 5\n"));
  CHECK_THROWS_WITH(Pickle("cmath\nsqrt\n(I4\ntR.", "p"),
                    Mentions("it asks for 'math.sqrt', which is not plain data"));
  CHECK_THROWS_WITH(Pickle("(imath\nsqrt\n.", "p"), Mentions("is not one of plain data"));
  CHECK_THROWS_WITH(Pickle("\x80\x02T\xFF\xFF\xFF\x7F", "p"), Mentions("the file ends too soon"));
  CHECK_THROWS_WITH(Pickle("]q\0h\0a."s, "p").matrix(), Mentions("where a NumPy array was expected"));
}

TEST_CASE("any format may come packed") {
  const TempFolder folder;
  const std::string gml = "graph [ node [ id 0 ] edge [ source 0 target 0 ] ]";
  write_zip(folder / "a.zip", {{"d/a.gml.gz", gzip(gml)}, {"d/about.txt", "Some words"}});
  CHECK_THAT(outcome(folder / "a.zip"), Mentions("undirected 0>0\nnote: reading "));
  for (const std::string name : {"v1.h5", "big_endian.npz"}) {
    const std::string path = fixture_path("datasets/" + name);
    write_zip(folder / "b.zip", {{name, read_file(path)}});
    CHECK(outcome(folder / "b.zip") == outcome(path));
    CHECK(file_outcome(name + ".gz", gzip(read_file(path))) == outcome(path));
  }
  const std::string packed = gzip("1 2\n2 3\n");
  check_cases(
      {{"a.gz", packed.substr(0, packed.size() - 4), "a.gz: the gzip file is truncated"},
       {"a.gz", gzip(gzip(gzip(gzip(gzip(gzip(gzip(gzip(packed)))))))), "archives nest more than 3 deep"},
       {"a.dot", "1 2\n", "directed 0>1\n", {{"from", "edgelist"}}}});
}

}  // namespace napgnn::test
