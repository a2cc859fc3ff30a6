// Files as other programs and people write them: each is read rightly, or refused by name.

#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {

TEST_CASE("the inputs of public bug reports") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"other/relay.net", "directed 0>1 1>2 2>0\nnodes mill|barn|well|gate\n"},
      {"triples/signals.sif",
       "directed 0>1 1>2 0>3 3>2 2>4\nnodes KinA|RegB|OpC|RegD|KinE\nedge relation feature {pd|pp}: 1 0 1 0 "
       "1\n"},
      {"matrix/visits.csv",
       "undirected 0>1 0>3 1>2\nnodes Ash|Birch|Cedar|Dale|Elm\nedge weight weight 1: 2 1 3\n"},
      {"hash_header/partners.tsv",
       "edge combined_score feature 1: 0.910000026 0.439999998 0.670000017 0.519999981\n"},
      {"hash_ids/topics.tsv", "directed 0>1 1>2 2>3 4>2 0>4\nnodes reader1|#maps|#trains|#ferries|reader2\n"},
      {"mixed_folder/depots",
       "directed 0>1 1>2 2>0 2>3 0>3\nnodes 1|2|3|4\nnode stock feature 1: 120 75 310 42\n"},
      {"header_as_title/shifts.txt", "directed 0>1 1>2 2>0\nnodes Ida|Olaf|Pia\nedge span"},
      {"spaces/lattice.edgelist", "the names hold blanks or commas, so the ends cannot be told apart"},
      {"float_ids/reports.csv", "directed 1>0 2>0 3>1 4>1 5>2\nnodes 1|2|3|4|5|6\n"},
      {"bipartite/out.loans", "directed 0>1 2>1 2>3 4>3\nnodes left1|right1|left2|right2|left3\n"},
      {"neo4j/follows.csv",
       "directed 0>1 1>2 2>0 3>0\nnodes m1|m2|m3|m4\nedge since feature 1: 2019 2021 2020 2018\n"},
      {"node_table/cast.csv",
       "it looks like a table of nodes, with one row for each 'Id'; give it with --node-table"},
      {"string_numbers/streets.graphml", "edge length feature 1: 41.7000008 120.25 77\n"},
      {"dgl_csv/mini", "node feat feature 3: 0.5 1.5 -2 0.25 0 3 1 1 1 4 0.5 0\nnode split 0 1 / 2 / 3\n"},
      {"record_ids/hops.csv", "edge id attribute 1: 900 901 902\nedge km feature 1: 35 12 40\n"},
      {"wrong_cause/troupe.gexf",
       "undirected 0>1 1>2\nnodes a|b|c\nnode label attribute {Alto|Bass|Cello}: 0 1 2\n"},
      {"gml_quotes/signs.gml", "{plain|the \"old\" gate}: 1 0"},
      {"mtx_size_comment/clique.mtx", "undirected 1>0 2>0 3>1 4>3\nnodes 1|2|3|4|5\n"},
      {"more/cp1251.csv", "line 2: the text is not valid UTF-8"},
      {"more/nbsp.csv", "nodes Anna Berg|Bob Stone|Cara Lee|Dan Fox|Eve Moss"},
      {"more/snap_temporal.txt", "edge time feature 1: "},
      {"more/numbers_as_text.json", "node age feature 1: 34 41 29\n"}};
  for (const auto& [name, expected] : cases) {
    CAPTURE(name);
    CHECK_THAT(outcome(fixture_path("reported/" + name)), Mentions(expected));
  }
  CHECK_THAT(outcome(fixture_path("reported/more/total_row_edges.csv"),
                     {{"node_table", fixture_path("reported/more/total_row.csv")}}),
             Mentions("offsets 0 6 /") && Mentions("line 8: left out: the row 'Total'"));
}

TEST_CASE("what only looks like an edge list is refused by name") {
  const std::string node_table = "it looks like a table of nodes";
  check_cases(
      {{"a.csv", "id,age,town\n1,30,Oslo\n2,41,Bergen\n3,2,Oslo\n", node_table},
       {"a.csv", "id,target\n0,1\n1,0\n2,1\n", node_table},
       {"a.csv", "Name;Club\nann;chess\nbob;choir\n", node_table},
       {"a.csv", "Id,Label,x,y\na,a,1,2\nb,b,2,1\n", node_table},
       {"a.csv", "\"\",\"age\",\"town\"\n\"ann\",30,\"Oslo\"\n\"bob\",41,\"Rome\"\n", node_table},
       {"a.csv", "Id,Label\nc1,First\nc2,Second\n", "nodes c1|First|c2|Second", {{"endpoints", "Id,Label"}}},
       {"a.txt", "1 0.5 0.25\n2 1.5 0.75\n", "its column 'column_2' holds fractions"},
       {"a.txt", "Anna Berg Bob Stone\nBob Stone Cara Lee\n", "the names hold blanks"},
       {"a.txt", "1 2 3 4\n2 3\n3\n", "it looks like an adjacency list"},
       {"a.txt", "1: 2 3\n2: 1 3\n", "it looks like an adjacency list"},
       {"a.csv", "from,to\n1.23457E+11,2\n", "line 2: the id '1.23457E+11' has lost digits"},
       {"a.txt", "1 one\n2 two\n#\n1 2\n", "it is a Trivial Graph Format file"},
       {"a.txt", "DL N=3\nformat=edgelist1\ndata:\n1 2\n", "it is a UCINET DL file"},
       {"a.txt", "<http://a> <http://b> <http://c> .\n", "it is an RDF file"},
       {"a.xml", "<?xml version=\"1.0\"?>\n<graph label=\"a\"/>",
        "it is XML with the root <graph>, as XGMML has"},
       {"a.g6", "DQc\n", "it is a graph6 or sparse6 file"},
       {"a.parquet", std::string("PAR1\0\0PAR1", 10), "pip install 'napgnn[parquet]'"}});
  CHECK_THAT(outcome(fixture_path("runs/graph-v1")), Mentions("it is a trained model or its run"));
  CHECK_THAT(outcome(fixture_path("sweep/v1")), Mentions("it is the folder of a sweep"));
}

TEST_CASE("matrices, lists and tables of other shapes are not taken for edges") {
  const std::string values = "it looks like a matrix or a table of values";
  check_cases(
      {{"a.csv", "a,0,1,1\nb,1,0,0\nc,1,0,0\n", values},
       {"a.csv", "a,0,1,1\nb,1,0,0\nc,1,0,0\n", "undirected 0>1 0>2\nnodes a|b|c\n", {{"from", "matrix"}}},
       {"a.txt", "0 0 1 1\n1 0 0 1\n0 1 0 0\n1 1 0 0\n0 0 0 1\n1 0 1 0\n", values},
       {"a.txt", "0 1 2 3 4 5\n1 2 3 4 5 0\n", "it has two long rows"},
       {"a.txt", "#x.py\n# GMT Mon Jan 1 2024\n# \n0 1 2\n1 2 0\n2 1 0\n", "it looks like an adjacency list"},
       {"a.tsv", "0\t1,2\n1\t2\n2\t0,1\n", "it looks like an adjacency list"},
       {"a.txt", "s d id\nw t 1\nr\nx y 5\nu y 9\n", "it looks like a table of nodes"},
       {"a.txt", "4\n1 2\n2 3\n", "line 1: 1 value where an edge needs two; if it is a count"},
       {"a.txt", "Ann Lee E1\nAnn Lee E2\nBob Fox E1\nBob Fox E3\n", "the names hold blanks"},
       {"a.txt", "1385982020 3 17\n1385982040 17 3\n", "its first column may hold times or ids"},
       {"a.txt", "a -> b\nb <- c\n", "its arrows point both ways"},
       {"a.csv", "id,name,start_year,end_year\n1,a,1990,1995\n2,b,1995,2001\n",
        "it looks like a table of nodes"},
       {"a.csv", "from,to,n\na,b,681\nb,c,1.224\nc,a,2.500\n",
        "may have a decimal mark or a thousands mark"}});
}

TEST_CASE("edge lists in other programs' conventions") {
  const std::string path = "directed 0>1 1>2\nnodes a|b|c\n";
  check_cases({{"a.tsv", "Export\n#a\tb\tscore\nx\ty\t7\n", "edge score feature 1: 7"},
               {"a.csv", "from;to;n\na;b;2.019\n", "may have a decimal mark or a thousands mark"},
               {"a.tsv", "a\tmet\tb\t2024-01-31\nb\tmet\tc\t2024-02-01\n", path + "edge relation"},
               {"a.csv", "id,parent\na,b\nb,c\n", path},
               {"a.csv", "name,manager\na,x\nb,x\n", "nodes a|x|b\n"},
               {"a.csv", "0,1\na,b\nb,c\n", path},
               {"a.csv", ",0,1\n0,a,b\n1,b,c\n", path},
               {"a.txt", "b <- a\nc <- b\n", path},
               {"a.txt", "a -> b\nc -> d\n", "directed 0>1 2>3\n"},
               {"a.txt", "# undirected: false\na b\nb c\n", "\n" + path},
               {"a.txt", "a b 1200000000\nb c 980000000\n", path + "edge weight"},
               {"a.tsv", "0261\t_kind\t0262\n0300\t_part\t0301\n", "nodes 0261|0262|0300|0301\n"},
               {"a.csv", "tag,user\n#go,ann\n#go,bob\n#c,ann\n", "nodes #go|ann|bob|#c\n"},
               {"a.csv", "from,to\n250.0,401.9\n250,401.9\n", "nodes 250|250.0|401.9\n"},
               {"a.csv", "customer,product,qty\na,x,1\na,y,2\nb,x,1\n", "nodes a|x|y|b\nedge qty"},
               {"a.csv", "from,to,v\na,b,\"1,0,1\"\nb,c,\"0,0,2\"\n", "edge v feature 3: 1 0 1 0 0 2"},
               {"a.txt", "a likes b\nb knows c\n", path + "edge relation"},
               {"a.txt", "a -> b\nb -> c\n", path},
               {"a.tsv", "head\trelation\ttail\na\tr\tb\nb\tr\tc\n", path},
               {"a.txt", "\"x\" \"y\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n", path},
               {"a.txt", "from to\n1 a b\n2 b c\n", path},
               {"a.txt", "# source target km\na b 3\nb c 4\n", path + "edge km feature 1: 3 4"},
               {"a.txt", "a b\n#b a\nb c\n", path},
               {"a.csv", "from,to,km\na,b,1\nb,c,2\nTotal,,3\n", path},
               {"a.csv", "from,to\n99999,1e+05\n100000,99999.0\n", "directed 0>1 1>0\nnodes 99999|100000\n"},
               {"a.csv", "from,to\n\"1.0\",1\n", "nodes 1|1.0\n"},
               {"a.txt", "4 3\n1 2\n2 3\n3 4\n",
                "directed 0>1 1>2 2>3\nnodes 1|2|3|4\nnote: a.txt: line 1: skipped as the numbers"},
               {"out.a", "% sym positive\n% 2 3 3\n1 2 5 1082040961\n2 3 6 1082040999\n",
                "edge weight weight 1: 5 6\nedge time feature"},
               {"a.csv", "from,to,v\na,b,\"[1, 2]\"\nb,c,[3 4.5]\n", "edge v feature 2: 1 2 3 4.5"},
               {"a.csv", "from,to,v\na,b,555 123 4567\nb,c,555 987 654\n", "edge v attribute {"}});
  CHECK_THAT(folder_outcome({{"meta.yaml", "dataset_name: x\n"},
                             {"edges.csv", "src_id,dst_id\n0,1\n"},
                             {"nodes.csv", "node_id,feat\n0,\"1,0\"\n1,\"12,5\"\n"}}),
             Mentions("node feat feature 2: 1 0 12 5\n"));
  CHECK_THAT(folder_outcome(
                 {{"edges.csv", "from,to\nShell,BP\n"}, {"nodes.csv", "id,size\nShell,5\nBP,3\nTotal,4\n"}}),
             Mentions("nodes Shell|BP|Total\n"));
  CHECK_THAT(folder_outcome({{"rated.csv", ":START_ID(User),:END_ID(Film),stars:int\n1,1,4\n2,1,5\n"},
                             {"nodes.csv", "no:ID(Film),taste:float[]\n1,0.5;2\n"}}),
             Mentions("directed 1>0 2>0\nnodes Film:1|User:1|User:2\nnode taste feature 2: 0.5 2 nan"));
  CHECK_THAT(folder_outcome({{"nodes.csv", "graph_id,node_id,h\n0,0,1.5\n1,0,2\n0,1,3\n"},
                             {"edges.csv", "graph_id,src_id,dst_id\n1,0,0\n0,1,0\n"},
                             {"graphs.csv", "graph_id,y\n1,7\n0,8\n"}}),
             Mentions("offsets 0 2 3 / 0 1 2\ndirected 1>0 2>2\n") &&
                 Mentions("node h feature 1: 1.5 3 2\ngraph y attribute 1: 8 7\n"));
}

TEST_CASE("adjacency matrices") {
  const std::string star = "undirected 0>1 0>2\n";
  check_cases(
      {{"a.txt", "0 1 1\n1 0 0\n1 0 0\n", star},
       {"a.csv", "a,b,c\n0,1,1\n1,0,0\n1,0,0\n", star + "nodes a|b|c\n"},
       {"a.csv", "0,1,2\n0,1,1\n1,0,0\n1,0,0\n", star},
       {"a.txt", "a b c\na 0 1 1\nb 1 0 0\nc 1 0 0\n", star + "nodes a|b|c\n"},
       {"a.csv", ",V1,V2,V3\n1,0,1,1\n2,1,0,0\n3,1,0,0\n", star},
       {"a.csv", ",a,b,c,All\na,0,1,1,2\nb,1,0,0,1\nc,1,0,0,1\nAll,2,1,1,4\n", star + "nodes a|b|c\n"},
       {"a.csv", "Visits,,,\n,a,b,c\na,0,,\nb,1,0,\nc,1,0,0\n", "undirected 1>0 2>0\n"},
       {"a.csv", "\"\",\"X1\",\"New.York\"\n\"1\",0,2\n\"New York\",0,0\n",
        "directed 0>1\nnodes 1|New York\nedge weight weight 1: 2\n"},
       {"a.csv", "who;c;a;b\na;0,5;;\nb;;1;\nc;;;\n",
        "directed 0>2 1>0\nnodes a|b|c\nedge weight weight 1: 0.5 1\n"},
       {"a.csv", ",a,b,c\na,0,1,1\nb,1,0,0\n",
        "it looks like an adjacency matrix, but has 2 rows and 3 columns"},
       {"a.csv", ",a,b\na,0,yes\nb,1,0\n", "line 2: the adjacency matrix holds 'yes'"},
       {"a.txt", "1 2 3\n2 3 5\n3 1 4\n", "directed 0>1 1>2 2>0\nnodes 1|2|3\nedge weight weight 1: 3 5 4\n"},
       {"a.txt",
        "1 2 3\n2 3 5\n3 1 4\n",
        "edge weight weight 1: 1 2 3 2 3 5 3 1 4\n",
        {{"from", "matrix"}}}});
}

TEST_CASE("Pajek, METIS, SIF and GEXF") {
  check_cases(
      {{"a.net", "*Network N\n*Vertices 3\n1 \"a b\" 0.1 0.2 ic Red\n2 b\n3 \"c\"\n*Arcs\n*Edges\n1 2 2.5\n",
        "undirected 0>1\nnodes a b|b|c\n"},
       {"a.txt", "*VERTICES 3\n*Arcslist\n1 2 3\n", "directed 0>1 0>2\nnodes 1|2|3\n"},
       {"a.net", "*Vertices 3 1\n*Matrix\n0 4\n",
        "directed 0>2\nnodes 1|2|3\nnode mode feature {first|second}: 0 1 1\nedge weight weight 1: 4\n"},
       {"a.paj", "*Vertices 2\n*Arcs :1 \"likes\"\n1 2\n*Partition team.clu\n*Vertices 2\n4\n5\n",
        "node team feature 1: 4 5\nedge relation"},
       {"a.net", "*Vertices 2\n*Arcs\n1 3\n", "line 3: vertex 3 is outside the 2 declared"},
       {"a.net", "*Vertices 3\n1 a\n", "3 vertices declared; the file ends after 1"},
       {"a.net", "1 2\n2 3\n", "directed 0>1 1>2\n"},
       {"a.txt", "% c\n4 2\n2\n1 4\n\n2\n", "undirected 0>1 1>3\nnodes 1|2|3|4\n"},
       {"a.graph", "3 3\n2 3\n1 3\n1 2\n", "undirected 0>1 0>2 1>2\n"},
       {"a.metis", "2 1 011 2\n5 6 2 9\n7 8 1 9\n",
        "node weight feature 2: 5 6 7 8\nedge weight weight 1: 9\n"},
       {"a.graph", "4 5\n2 3 4\n1\n1\n1\n", "5 edges declared; 3 found"},
       {"a.graph", "1 2\n2 3\n", "directed 0>1 1>2\n"},
       {"a.sif", "a b\tpp\tc\td\ne\n", "directed 0>1 0>2\nnodes a b|c|d|e\n"},
       {"a.sif", "a pp b\nb c\n", "line 2: 2 values"},
       {"a.gexf",
        "<gexf><graph defaultedgetype='directed'><attributes class='node'><attribute id='0' title='age' "
        "type='integer'><default>7</default></attribute></attributes>"
        "<nodes><node id='a'><attvalues><attvalue for='0' value='3'/></attvalues></node><node "
        "id='b'/></nodes><edges><edge source='a' target='b' weight='2'/></edges></graph></gexf>",
        "directed 0>1\nnodes a|b\nnode age feature 1: 3 7\nedge weight weight 1: 2\n"},
       {"a.gexf", "<gexf><graph><nodes><node id='a'/>",
        "the file ends before its open elements are closed"}});
}

TEST_CASE("as other programs' documentation has it") {
  const std::string graph = "<graphml><graph><node id='&a;'/></graph></graphml>";
  check_cases(
      {{"a.graphml", "<!DOCTYPE graphml [<!ENTITY b \"O'Neil\"><!ENTITY a \"&b; &amp; Co\">]>" + graph,
        "nodes O'Neil & Co\n"},
       {"a.graphml", "<!DOCTYPE graphml><", "line 1", {{"from", "graphml"}}},
       {"a.graphml", "<!DOCTYPE graphml [<!ENTITY a SYSTEM \"other.txt\">]>" + graph,
        "the entity 'a' lies in another file"},
       {"a.graphml", "<!DOCTYPE graphml [<!ENTITY a \"&a;\">]>" + graph, "its entities nest more than"},
       {"a.json", R"({"nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1}]})",
        "\nundirected 0>1\n"},
       {"a.dot", "graph { subgraph s { node [w=2]; a } b; subgraph s { c } }", "node w feature 1: 2 nan 2\n"},
       {"a.gml", "graph [ node [ id 1 path \"C:\\data\\\" kind \"a\" ] ]", "{C:\\data\\}"}});
}

TEST_CASE("a GraphSAGE set whose parts share no edge is divided into its graphs") {
  const auto node = [](int id, bool test) {
    return concat(R"({"id":)", id, R"(,"val":false,"test":)", test ? "true}" : "false}");
  };
  std::string nodes, links, classes;
  for (int id = 0; id < 10; ++id) {
    nodes += (id > 0 ? "," : "") + node(id, id > 6);
    classes += concat(id > 0 ? "," : "", '"', id, "\":[0,1]");
  }
  for (const int id : {0, 1, 4, 5, 7, 8})
    links += concat(id > 0 ? "," : "", R"({"source":)", id, R"(,"target":)", id + 1, "}");
  CHECK_THAT(folder_outcome({{"p-G.json",
                              concat(R"({"directed":false,"nodes":[)", nodes, R"(],"links":[)", links, "]}")},
                             {"p-class_map.json", "{" + classes + "}"}}),
             Mentions("offsets 0 4 7 10 / 0 2 4 6\n"));
}

}  // namespace napgnn::test
