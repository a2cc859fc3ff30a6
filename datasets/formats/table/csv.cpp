// CSV and TSV: an edge table, or a folder or an archive that holds one and a node table.

#include <algorithm>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/endpoints.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::csv {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* kLayoutFile = "layout.napgnn";
const Names kWritten = {"edges.csv", "nodes.csv", "edges.tsv", "nodes.tsv"};

bool is_table(const std::string& name) {
  return ends_with_any_case(name, ".csv") || ends_with_any_case(name, ".tsv");
}

/// Those of `names` whose last part holds one of `words`.
Names mentioning(Names names, const Names& words) {
  std::erase_if(names, [&words](const std::string& name) {
    const std::string stem = lower_case(fs::path(name).stem().native());
    return std::none_of(words.begin(), words.end(),
                        [&stem](const auto& word) { return stem.find(word) != stem.npos; });
  });
  return names;
}

Names tables_of(const Input& input) {
  Names tables = input.names();
  std::erase_if(tables, [](const std::string& name) { return !is_table(name); });
  return tables;
}

Names node_tables(const Names& names) { return mentioning(names, {"node", "vertices", "vertex"}); }

/// Of two tables, the one that has two columns of the other's ids. Empty unless that is clear.
std::string edge_table_by_content(const Input& input, const Names& tables, const ReadOptions& options) {
  // Where ids are small numbers, a few of them turn up in any column.
  constexpr double kLeastShare = 0.05;
  const TextFile first = input.text(tables[0]);
  const TextFile second = input.text(tables[1]);
  const double forward = share_of_nodes_named(first, second, options);
  const double backward = share_of_nodes_named(second, first, options);
  if (forward > std::max(kLeastShare, 2 * backward)) return tables[0];
  return backward > std::max(kLeastShare, 2 * forward) ? tables[1] : "";
}

std::string choose_edge_table(const Input& input, const Names& tables, const ReadOptions& options) {
  if (tables.size() == 1) return tables[0];
  Names found = mentioning(tables, {"edge", "link", "relation", "connection", "arcs"});
  const Names nodes = node_tables(tables);
  const bool both_named = found.size() == 1 && nodes.size() == 1 && found != nodes;
  if (options.plan_version >= 2 && tables.size() == 2 && !both_named && options.endpoints.empty()) {
    if (std::string edges = edge_table_by_content(input, tables, options); !edges.empty()) return edges;
  }
  if (found.size() != 1) {
    if (found.empty()) found = tables;
    std::erase_if(found,
                  [&](const std::string& name) { return !names_endpoints(input.text(name), options); });
  }
  if (found.empty() && tables.size() == 2 && nodes.size() == 1) return tables[tables[0] == nodes[0] ? 1 : 0];
  if (found.size() == 1) return found[0];
  fail(input.path().string(), "cannot tell which table holds the edges (", short_list(tables),
       "); name that file, and the other with --node-table");
}

Dataset read(const Input& input, const ReadOptions& given, const Notify& notify) {
  Names tables = tables_of(input);
  const bool folder = input.chosen().empty();
  if (folder && tables.empty()) fail(input.path().string(), "it holds no .csv or .tsv file");
  // The two tables that napgnn wrote may lie among a user's own.
  Names own = tables;
  std::erase_if(
      own, [](const std::string& name) { return std::count(kWritten.begin(), kWritten.end(), name) == 0; });
  const bool written = own.size() == 2 && input.find(kLayoutFile) && given.plan_version >= 2;
  const std::string edges = folder ? choose_edge_table(input, written ? own : tables, given) : input.chosen();
  std::erase(tables, edges);
  if (!given.node_table.empty()) tables.clear();
  const Names nodes =
      folder && tables.size() == 1 ? tables : node_tables(written && !tables.empty() ? own : tables);

  const std::string layout_file = (fs::path(edges).parent_path() / kLayoutFile).string();
  const ColumnLayout layout(folder && input.find(layout_file) ? input.read(layout_file) : "",
                            input.place(edges));
  ReadOptions options = layout.inform(given);
  if (layout.present()) options.usual_endpoints = {"source", "target"};
  if (layout.present() && options.id_column.empty()) options.id_column = "id";
  if (layout.present() && options.delimiter == 0)
    options.delimiter = ends_with_any_case(edges, ".tsv") ? '\t' : ',';
  std::optional<TextFile> node_table;
  if (folder && nodes.size() == 1) node_table = input.text(nodes[0]);
  Dataset data =
      read_edge_table(input.text(edges), true, options, notify, node_table ? &*node_table : nullptr);
  if (node_table) {
    data.node_columns = join_node_table(data, *node_table, options, notify);
    std::erase(tables, nodes[0]);
  } else if (nodes.size() == 1 && lower_case(edges).find("edge") != std::string::npos) {
    notify("give --node-table " + input.place(nodes[0]) + " to read that file too");
  }
  if (folder && !tables.empty())
    notify(concat(input.path().string(), ": not used: ", short_list(tables),
                  "; --node-table names the node table"));
  layout.restore(data, notify);
  return data;
}

std::string cell(std::string_view text) { return text.empty() ? "" : csv_text(text, needs_quotes(text)); }

/// `start(out, row)` writes the first fields of a row.
template <class Start>
void write_table(const Destination& destination, std::string_view delimiter, const Names& first_names,
                 const std::vector<Field>& fields, int64_t rows, const Start& start) {
  TextOutput out(destination);
  out << join(first_names, delimiter);
  for (const Field& field : fields) out << delimiter << cell(field.name);
  for (int64_t row = 0; row < rows; ++row) {
    start(out << "\n", row);
    for (const Field& field : fields) out << delimiter << cell(field.text(row));
  }
  (out << "\n").commit();
}

void write_edges(const Dataset& data, const FieldSet& written, const Destination& destination,
                 std::string_view delimiter) {
  const Names names = data.directed ? Names{"source", "target"} : Names{"source", "target", "Type"};
  write_table(destination, delimiter, names, written.edges, data.num_edges(),
              [&](TextOutput& out, int64_t e) {
                out << cell(written.id(data.src[e])) << delimiter << cell(written.id(data.dst[e]));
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
  const std::string_view delimiter = extension == ".csv" ? "," : "\t";
  FieldRules rules{.node_words = {"id"}, .edge_words = {"source", "target"}, .graph_fields = false};
  if (!data.directed) rules.edge_words.emplace_back("type");
  DroppedFields dropped(data, path);
  std::vector<const Column*> kept;
  for (const Column& column : data.edge_columns) kept.push_back(&column);
  if (path.has_extension() && !fs::is_directory(path)) {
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
  const auto on_graphs = [](const Split& split) { return split.level == Level::kGraph; };
  if (data.num_graphs() == 1) {
    for (const Column& column : data.node_columns) kept.push_back(&column);
    dropped.add_columns(kept);
    dropped.add_graphs();
    if (std::any_of(data.splits.begin(), data.splits.end(), on_graphs)) dropped.add_splits();
    dropped.report("a pair of tables", "", notify);
  }
  const FieldSet written(data, rules, path, notify);
  FolderOutput folder(destination);
  if (fs::is_directory(path)) check_not_shadowed(path);
  write_edges(data, written, folder / ("edges" + extension), delimiter);
  write_table(folder / ("nodes" + extension), delimiter, {"id"}, written.nodes, data.num_nodes(),
              [&written](TextOutput& out, int64_t node) { out << cell(written.id(node)); });
  write_file(folder / kLayoutFile, written.layout + "\n");
  folder.commit(kWritten);
}

bool recognises(const Input& input) { return input.chosen().empty() && !tables_of(input).empty(); }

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
