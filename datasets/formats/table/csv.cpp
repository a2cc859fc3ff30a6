// CSV, TSV, Parquet and workbooks: an edge table, or a folder or an archive that holds one and a node table.

#include <algorithm>

#include "core/names.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/table.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/workbook.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/parquet.hpp"
#include "datasets/io/table_output.hpp"

namespace napgnn::formats::csv {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* kLayoutFile = "layout.napgnn";
const Names kWritten = {"edges.csv", "nodes.csv", "edges.tsv", "nodes.tsv", "edges.parquet", "nodes.parquet"};

Dataset read(const Input& input, const ReadOptions& given, const Notify& notify) {
  ReadOptions options = given;
  options.comma_lists = options.follows_conventions() && input.find("meta.yaml");
  TableSet tables = {input.path(), table_names(input),
                     [&input](const std::string& name) { return open_table(input, name); }};
  if (!input.chosen().empty()) {
    const Names nodes = node_tables(tables.names);
    tables.names = {tables.edges = input.chosen()};
    Dataset data = read_tables(tables, options, notify);
    if (options.node_table.empty() && nodes.size() == 1 && nodes != tables.names &&
        lower_case(tables.edges).find("edge") != std::string::npos)
      notify("give --node-table " + input.place(nodes[0]) + " to read that file too");
    return data;
  }
  if (options.plan_version < 2)
    std::erase_if(tables.names, [](const std::string& name) { return ends_with_any_case(name, ".txt"); });
  if (tables.names.empty()) fail(input.path().string(), "it holds no .csv, .tsv, .xlsx or .parquet file");
  const std::string layout_file = (fs::path(tables.names[0]).parent_path() / kLayoutFile).string();
  if (input.find(layout_file)) tables.layout = input.read(layout_file);
  // The two tables that napgnn wrote may lie among a user's own.
  Names own = tables.names;
  std::erase_if(
      own, [](const std::string& name) { return std::count(kWritten.begin(), kWritten.end(), name) == 0; });
  if (own.size() == 2 && input.find(kLayoutFile) && options.plan_version >= 2) {
    tables.edges = own[0];
    tables.nodes = own[1];
    tables.layout = input.read(kLayoutFile);
  }
  return read_tables(tables, options, notify);
}

std::string cell(const TableOutput& out, std::string_view text) {
  return text.empty() ? "" : out.field(text, needs_quotes(text));
}

/// `start(out, row)` writes the first fields of a row.
template <class Start>
void write_table(const Destination& destination, std::string_view delimiter, const Names& first_names,
                 bool numbered, const std::vector<Field>& fields, int64_t rows, const Start& start) {
  TableOutput out(destination);
  out << join(first_names, delimiter);
  for (const std::string& name : numbered ? Names{"Type"} : first_names) out.mark_as_text(name);
  for (const Field& field : fields) {
    out << delimiter << cell(out, field.name);
    if (field.type == Field::Type::kText) out.mark_as_text(field.name);
  }
  for (int64_t row = 0; row < rows; ++row) {
    start(out << "\n", row);
    for (const Field& field : fields) out << delimiter << cell(out, field.text(row));
  }
  (out << "\n").commit();
}

void write_edges(const Dataset& data, const FieldSet& written, const Destination& destination,
                 std::string_view delimiter) {
  const Names names = data.directed ? Names{"source", "target"} : Names{"source", "target", "Type"};
  write_table(destination, delimiter, names, are_integers(data.node_ids), written.edges, data.num_edges(),
              [&](TableOutput& out, int64_t e) {
                out << cell(out, written.id(data.src[e])) << delimiter << cell(out, written.id(data.dst[e]));
                if (!data.directed) out << delimiter << "Undirected";
              });
}

/// The formats before this one would claim a folder that also holds their files.
void check_not_shadowed(const fs::path& folder) {
  const Input input(folder);
  for (const Format& format : all_formats()) {
    if (format.name == "csv") return;
    if (format.recognises == nullptr || !format.recognises(input)) continue;
    fail(folder.string(), "its ", format.name, " files (among ", short_list(input.names()),
         ") would be read in place of the new tables, so nothing was written; name another folder");
  }
}

void write(const Dataset& data, const Destination& destination, const std::string& extension,
           const Notify& notify) {
  const fs::path& path = destination.path;
  const std::string_view delimiter = extension == ".tsv" ? "\t" : ",";
  if (extension == ".parquet") parquet_codec(path);  // Fails under the name that was given.
  FieldRules rules{.node_words = {"id"}, .edge_words = {"source", "target"}, .graph_fields = false};
  if (!data.directed) rules.edge_words.emplace_back("type");
  DroppedFields dropped(data, path);
  std::vector<const Column*> kept;
  for (const Column& column : data.edge_columns) kept.push_back(&column);
  if (path == kStandardStream || (path.has_extension() && !fs::is_directory(path))) {
    if (extension == ".parquet" && !ends_with_any_case(path.native(), extension))
      fail_usage(path.string(), ": the name of a Parquet file must end in .parquet");
    Dataset edges{.node_offsets = {0, data.num_nodes()},
                  .directed = data.directed,
                  .node_ids = data.node_ids,
                  .edge_columns = data.edge_columns};
    dropped.add_isolated_nodes();
    dropped.add_columns(kept);
    dropped.add_graphs();
    dropped.add_splits();
    if (!data.node_ids.empty() && !can_be_keys(data.node_ids)) {
      dropped.add("node ids that are repeated or empty (nodes are numbered instead)");
      edges.node_ids.clear();
    }
    dropped.report("an edge table", "Name a folder, ending in /, to get a node table too", notify);
    return write_edges(data, FieldSet(edges, rules, path, notify), destination, delimiter);
  }
  dropped.add_values_of_one_graph();
  dropped.report("a pair of tables", "", notify);
  const FieldSet written(data, rules, path, notify);
  FolderOutput folder(destination);
  if (fs::is_directory(path)) check_not_shadowed(path);
  write_edges(data, written, folder / ("edges" + extension), delimiter);
  write_table(folder / ("nodes" + extension), delimiter, {"id"}, are_integers(data.node_ids), written.nodes,
              data.num_nodes(),
              [&written](TableOutput& out, int64_t node) { out << cell(out, written.id(node)); });
  write_file(folder / kLayoutFile, written.layout + "\n");
  folder.commit(kWritten);
}

bool recognises(const Input& input) { return input.chosen().empty() && !table_names(input).empty(); }

}  // namespace

Format format() {
  return {"csv",
          recognises,
          read,
          {".csv", "/"},
          [](const Dataset& data, const Destination& destination, const Notify& notify) {
            write(data, destination, ".csv", notify);
          }};
}

}  // namespace napgnn::formats::csv

namespace napgnn::formats::tsv {

Format format() {
  return {"tsv",
          nullptr,
          csv::read,
          {".tsv", ".tab"},
          [](const Dataset& data, const Destination& destination, const Notify& notify) {
            csv::write(data, destination, ".tsv", notify);
          }};
}

}  // namespace napgnn::formats::tsv

namespace napgnn::formats::parquet {

Format format() {
  return {"parquet",
          [](const Input& input) {
            return input.head().starts_with("PAR1") && input.text_head().size() < input.head().size();
          },
          csv::read,
          {".parquet"},
          [](const Dataset& data, const Destination& destination, const Notify& notify) {
            csv::write(data, destination, ".parquet", notify);
          }};
}

}  // namespace napgnn::formats::parquet

namespace napgnn::formats::xlsx {

Format format() {
  const auto read = [](const Input& input, const ReadOptions& options, const Notify& notify) {
    if (!is_workbook(input)) fail(input.path().string(), "it is not an .xlsx workbook");
    std::vector<std::string> wanted = options.sheets;
    if (!options.node_table.empty() && !wanted.empty()) wanted.resize(1);
    const std::map<std::string, TextFile> sheets = read_sheets(input, wanted);
    TableSet tables = {.place = input.path(),
                       .open = [&sheets](const std::string& name) { return sheets.at(name); },
                       .edges = wanted.empty() ? "" : wanted[0],
                       .advice = "give --sheets EDGES,NODES"};
    for (const auto& entry : sheets) tables.names.push_back(entry.first);
    return read_tables(tables, options, notify);
  };
  return {"xlsx", is_workbook, read, {".xlsx"}};
}

}  // namespace napgnn::formats::xlsx
