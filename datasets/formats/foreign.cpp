#include "datasets/formats/foreign.hpp"

#include <algorithm>

#include "datasets/formats/common/xml.hpp"
#include "datasets/formats/table/table_files.hpp"

namespace napgnn {
namespace {

using namespace std::string_view_literals;

/// A format that is known by any of its signs.
struct Foreign {
  const char* what;
  const char* advice;
  std::vector<std::string_view> extensions;
  std::vector<std::string_view>
      openings;  ///< Of its bytes; or in lower case, of its first line that is no comment.
  std::vector<std::string_view> members;  ///< How the name of a file in its archive ends.
};

constexpr const char* kExport = "export it as GraphML, GEXF or CSV from the program that wrote it";
constexpr const char* kSaveTables = "save its edges and its nodes as two CSV tables";
constexpr const char* kUseNetworkx = "read it with NetworkX, and use napgnn.from_networkx";
constexpr const char* kNoGraph = "name a file of edges";

const std::vector<Foreign>& foreign_formats() {
  static const std::vector<Foreign> all = {
      {"an old or encrypted Excel workbook",
       "save it as .xlsx with no password",
       {".xls", ".xlsb"},
       {"\xD0\xCF\x11\xE0"},
       {"xl/workbook.bin"}},
      {"an OpenDocument file", "save it as .xlsx or CSV", {".ods"}, {}, {"META-INF/manifest.xml"}},
      {"an Arrow or Feather file",
       "read it with pyarrow, and use napgnn.from_tables",
       {".feather", ".arrow"},
       {"ARROW1\0"sv}},
      {"a database",
       "select its edges and nodes, and save them as CSV or use napgnn.from_tables",
       {".sqlite", ".duckdb", ".sql"},
       {"SQLite format 3", "create table "}},
      {"a single NumPy array",
       "save it with numpy.savez, as edge_index or as the adjacency matrix adj",
       {},
       {"\x93NUMPY"}},
      {"a PyTorch file", "load it in Python, and use napgnn.from_pyg", {".pt", ".pth"}, {}, {"/data.pkl"}},
      {"a Python pickle",
       "load it in Python, and use napgnn.from_networkx or napgnn.from_tables",
       {".pkl", ".pickle", ".gpickle"},
       {"\x80\x02", "\x80\x03", "\x80\x04\x95", "\x80\x05\x95"}},
      {"an R data file", kSaveTables, {".rds", ".rda", ".rdata"}, {"RDX2\n", "RDX3\n"}},
      {"a MATLAB file",
       "save its matrix with scipy.sparse.save_npz, or as Matrix Market",
       {},
       {"MATLAB 5.0", "MATLAB 7.3"}},
      {"a Gephi or Cytoscape project", kExport, {".gephi", ".cys", ".cx", ".cx2"}},
      {"a graph-tool file", kExport, {".gt"}, {"\xE2\x9B\xBE gt"}},
      {"a UCINET DL file", kExport, {".dl", ".##h", ".##d"}, {"dl n=", "dl n =", "dl, n", "dl nr", "dl\n"}},
      {"a GDF file", kExport, {".gdf"}, {"nodedef>"}},
      {"a VNA file", kExport, {".vna"}, {"*node data", "*node properties", "*tie data"}},
      {"a Tulip file", kExport, {".tlp"}, {"(tlp ", "(nodes "}},
      {"a LEDA file", kUseNetworkx, {".gw", ".leda", ".lgr"}, {"leda.graph"}},
      {"a graph6 or sparse6 file",
       kUseNetworkx,
       {".g6", ".s6", ".d6"},
       {">>graph6<<", ">>sparse6<<", ">>digraph6<<"}},
      {"an adjacency list", kUseNetworkx, {".adjlist", ".multiline_adjlist"}},
      {"an LGL file", kExport, {".lgl"}},
      {"a Trivial Graph Format file", kExport, {".tgf"}},
      {"a Mermaid or PlantUML diagram",
       kSaveTables,
       {".mmd", ".puml"},
       {"graph td", "graph tb", "graph lr", "flowchart ", "@startuml"}},
      {"an RDF file",
       "save its triples as a table with the columns source, relation and target",
       {".nt", ".nq", ".ttl", ".n3", ".rdf", ".owl"},
       {"@prefix ", "@base ", "<http://", "<https://"}},
      {"a Cypher script", kSaveTables, {".cypher", ".cql"}, {"create (", "merge ("}},
      {"a Newick or NEXUS tree", kSaveTables, {".nwk", ".newick", ".nex"}},
      {"an OBO ontology", kSaveTables, {".obo"}, {"format-version:"}},
      {"a TSPLIB or SteinLib file", kSaveTables, {".tsp", ".atsp", ".vrp", ".stp"}, {"33d32945 "}},
      {"a Harwell-Boeing matrix", "save it as Matrix Market", {".hb", ".rua", ".rsa", ".psa"}},
      {"a file of molecules",
       "make graphs of them, as with torch_geometric.utils.from_smiles, and use napgnn.from_pyg",
       {".smi", ".sdf", ".mol", ".mol2", ".pdb"}},
      {"a mesh", kSaveTables, {".obj", ".ply", ".off", ".stl"}},
      {"a Weka ARFF file", "save it as CSV", {".arff"}, {"@relation "}},
      {"a list of JSON records",
       "save it as node-link JSON, or use napgnn.from_tables",
       {".jsonl", ".ndjson"},
       {"[{\"", "[[", "[\n"}},
      {"a document or a picture",
       kNoGraph,
       {".md", ".rst", ".pdf", ".docx", ".png", ".jpg"},
       {"%PDF-", "\x89PNG", "\xFF\xD8\xFF"},
       {"word/document.xml"}},
      {"a program or its settings",
       kNoGraph,
       {".py", ".r", ".sh", ".js", ".ipynb", ".yaml", ".yml", ".toml", ".ini"},
       {"#!/bin/", "#!/usr/"}}};
  return all;
}

/// In lower case, with a line end.
std::string first_line(const std::string& head) {
  const TextFile file(head, "");
  for (Lines lines(file); lines.next();) {
    if (lines.words()[0].starts_with('#') || lines.words()[0].starts_with('%')) continue;
    return lower_case(trimmed(head.substr(lines.position(),
                                          head.find_first_of("\r\n", lines.position()) - lines.position()))) +
           "\n";
  }
  return "";
}

/// A list of nodes, a lone #, and a list of edges among them.
bool is_trivial_graph_format(const std::string& head) {
  const TextFile file(head, "");
  std::set<std::string_view> nodes;
  Lines lines(file);
  while (lines.next() && !lines.words()[0].starts_with('#')) {
    if (!nodes.insert(lines.words()[0]).second) return false;
  }
  return lines.words().size() == 1 && lines.words()[0] == "#" && lines.next() && lines.words().size() > 1 &&
         nodes.contains(lines.words()[0]) && nodes.contains(lines.words()[1]);
}

bool shows(const Foreign& format, const Input& input, const std::string& line) {
  const auto any = [](const auto& signs, const auto& test) {
    return std::any_of(signs.begin(), signs.end(), test);
  };
  const bool is_folder = std::filesystem::is_directory(input.path());
  const std::string name = input.chosen().empty() ? input.path().string() : input.chosen();
  return (!(is_folder && input.chosen().empty()) &&
          any(format.extensions, [&](std::string_view one) { return ends_with_any_case(name, one); })) ||
         any(format.openings,
             [&](std::string_view one) { return input.head().starts_with(one) || line.starts_with(one); }) ||
         (input.chosen().empty() && !is_folder && any(format.members, [&](std::string_view one) {
            return any(input.names(), [one](const std::string& member) { return member.ends_with(one); });
          }));
}

}  // namespace

bool is_model(const Input& input) {
  if (!input.chosen().empty())
    return input.head().size() > 8 && input.head()[7] == '\0' &&
           input.head().substr(8).starts_with("{\"__metadata__\"") &&
           ends_with_any_case(input.chosen(), ".safetensors");
  if (!input.find("model.safetensors") || !input.find("config.json")) return false;
  const std::vector<std::string> tables = table_names(input);
  return node_tables(tables).empty() &&
         (tables.size() != 2 || std::any_of(tables.begin(), tables.end(), [&](const std::string& name) {
            const std::string start = input.start(name);
            return start.starts_with("node,prediction") || start.starts_with("graph,");
          }));
}

void refuse_foreign(const Input& input) {
  const std::string place = input.chosen().empty() ? input.path().string() : input.place(input.chosen());
  if (is_model(input))
    fail(place,
         "it is a trained model or its run, where a data set is needed; `napgnn info` describes a model, and "
         "`eval` and `predict` take it before the data");
  if (input.chosen().empty() && input.find("sweep.json") && !input.find("edges.csv"))
    fail(place, "it is the folder of a sweep, where a data set is needed; its report.html has the results");
  const std::string line = first_line(input.text_head());
  for (const Foreign& format : foreign_formats()) {
    const bool is_tgf =
        format.extensions == std::vector{".tgf"sv} && is_trivial_graph_format(input.text_head());
    if (is_tgf || shows(format, input, line))
      fail(place, "it is ", format.what, ", which is not read; ", format.advice);
  }
  const std::string root = lower_case(root_tag(input.text_head()));
  const bool declared = line.starts_with("<?xml") || input.text_head().find("xmlns") != std::string::npos ||
                        input.text_head().find("</") != std::string::npos;
  if (declared && !root.empty() && root != "html" && root != "head" && root != "body" &&
      !ends_with_any_case(input.chosen(), ".graphml"))
    fail(place, "it is XML with the root <", root, ">", root == "graph" ? ", as XGMML has" : "",
         ", which is not read; ", kExport);
}

}  // namespace napgnn
