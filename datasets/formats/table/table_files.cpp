#include "datasets/formats/table/table_files.hpp"

#include <algorithm>

#include "datasets/formats/format.hpp"
#include "datasets/formats/table/endpoints.hpp"
#include "datasets/formats/table/workbook.hpp"
#include "datasets/io/parquet.hpp"
#include "datasets/io/temporary_copy.hpp"

namespace napgnn {
namespace {

using Names = TableStart::Names;

bool ends_with_any(const std::string& name, std::initializer_list<std::string_view> suffixes) {
  return std::any_of(suffixes.begin(), suffixes.end(),
                     [&](std::string_view one) { return ends_with_any_case(name, one); });
}

bool is_plain_text(const std::string& name) {
  return ends_with_any(name, {".txt", ".edges", ".edgelist", ".nodes", ".el", ".dat"});
}

/// Those of `names` whose last part holds one of `words`.
Names mentioning(Names names, const Names& words) {
  std::erase_if(names, [&words](const std::string& name) {
    const std::string last = lower_case(std::filesystem::path(name).filename().native());
    return std::none_of(words.begin(), words.end(),
                        [&last](const auto& word) { return last.find(word) != last.npos; });
  });
  return names;
}

Names edge_tables(const Names& names) {
  return mentioning(names, {"edge", "link", "relation", "connection", "arcs"});
}

/// Of two tables, the one that has two columns of the other's ids. Empty unless that is clear.
std::string edge_table_by_content(const TableSet& tables, const ReadOptions& options) {
  // Where ids are small numbers, a few of them turn up in any column.
  constexpr double kLeastShare = 0.05;
  const TextFile first = tables.open(tables.names[0]);
  const TextFile second = tables.open(tables.names[1]);
  const double forward = share_of_nodes_named(first, second, options);
  const double backward = share_of_nodes_named(second, first, options);
  if (forward > std::max(kLeastShare, 2 * backward)) return tables.names[0];
  return backward > std::max(kLeastShare, 2 * forward) ? tables.names[1] : "";
}

std::string choose_edge_table(const TableSet& tables, const ReadOptions& options) {
  const Names& names = tables.names;
  if (names.size() == 1) return names[0];
  Names found = edge_tables(names);
  const Names nodes = node_tables(names);
  const bool both_named = found.size() == 1 && nodes.size() == 1 && found != nodes;
  if (options.plan_version >= 2 && names.size() == 2 && !both_named && options.endpoints.empty()) {
    if (std::string edges = edge_table_by_content(tables, options); !edges.empty()) return edges;
  }
  if (found.size() != 1) {
    if (found.empty()) found = names;
    std::erase_if(found,
                  [&](const std::string& name) { return !names_endpoints(tables.open(name), options); });
  }
  if (found.empty() && names.size() == 2 && nodes.size() == 1) return names[names[0] == nodes[0] ? 1 : 0];
  if (found.size() == 1) return found[0];
  fail(tables.place, "cannot tell which table holds the edges (", short_list(names), "); ", tables.advice);
}

/// For a workbook that stands for one table.
TextFile only_sheet(const Input& book, const Names& wanted) {
  std::map<std::string, TextFile> sheets = read_sheets(book, wanted);
  Names names;
  for (const auto& entry : sheets) names.push_back(entry.first);
  if (names.size() == 1) return std::move(sheets.begin()->second);
  if (const Names nodes = node_tables(names); nodes.size() == 1) return std::move(sheets.at(nodes[0]));
  fail(book.path().string(), "it has the sheets ", short_list(names),
       " where one table is needed; name the workbook itself, with --sheets EDGES,NODES");
}

}  // namespace

Names node_tables(const Names& names) { return mentioning(names, {"node", "vertices", "vertex"}); }

Names table_names(const Input& input) {
  Names tables;
  Names texts;
  for (const std::string& name : input.names()) {
    const std::string file = std::filesystem::path(name).filename();
    if (file == "metrics.csv" && input.find(name.substr(0, name.size() - file.size()) + "config.json"))
      continue;  // A run's.
    if (ends_with_any(name, {".csv", ".tsv"})) tables.push_back(name);
    if (is_plain_text(name)) texts.push_back(name);
  }
  const auto is_typed = [](const std::string& name) {
    return ends_with_any(name, {".parquet", ".xlsx"}) && name.find("~$") == name.npos;
  };
  // Beside two text tables, these are more likely their sources or their copies.
  if (tables.size() < 2)
    std::copy_if(input.names().begin(), input.names().end(), std::back_inserter(tables), is_typed);
  const Names edges = edge_tables(texts);
  const Names nodes = node_tables(texts);
  const bool lacks_nodes = tables.empty() || node_tables(tables).empty();
  if (tables.size() > 1 || (tables.empty() && (edges.size() != 1 || nodes.size() != 1 || edges == nodes)))
    return tables;
  if (edges.size() == 1 && edge_tables(tables).empty()) tables.push_back(edges[0]);
  if (nodes.size() == 1 && lacks_nodes && tables.size() < 2) tables.push_back(nodes[0]);
  return tables;
}

TextFile open_table(const Input& input, const std::string& name) {
  const std::string place = input.place(name);
  if (ends_with_any_case(name, ".parquet") || (name == input.chosen() && input.head().starts_with("PAR1") &&
                                               input.text_head().size() < input.head().size()))
    return parquet_codec(place).decode(input.read(name), place);
  if (!ends_with_any_case(name, ".xlsx")) return input.text(name);
  const TemporaryCopy copy(input.read(name), place);
  return copy.read({}, [&](const std::string& path, const Notify& /*notify*/) {
    const TextFile sheet = only_sheet(Input(path), {});
    return TextFile(std::string(sheet.text()), copy.renamed(sheet.place()), sheet.origin());
  });
}

TextFile open_node_table(const ReadOptions& options) {
  Input input(options.node_table, options.files_read, options.encoding);
  if (is_workbook(input))
    return only_sheet(input, options.sheets.size() == 2 ? Names{options.sheets[1]} : Names());
  if (input.chosen().empty() && input.names().size() == 1) input.choose(input.names()[0]);
  return input.chosen().empty() ? open_text(input) : open_table(input, input.chosen());
}

Dataset read_tables(const TableSet& tables, const ReadOptions& given, const Notify& notify) {
  const std::string edges = tables.edges.empty() ? choose_edge_table(tables, given) : tables.edges;
  Names rest = given.node_table.empty() ? tables.names : Names();
  std::erase(rest, edges);
  const Names nodes = rest.empty() || tables.nodes.empty() ? (rest.size() == 1 ? rest : node_tables(rest))
                                                           : Names{tables.nodes};

  const TextFile edge_table = tables.open(edges);
  const ColumnLayout layout(tables.layout, edge_table.place());
  ReadOptions options = layout.inform(given);
  if (layout.present()) options.usual_endpoints = {"source", "target"};
  if (layout.present() && options.id_column.empty()) options.id_column = "id";
  if (layout.present() && options.delimiter == 0)
    options.delimiter = ends_with_any_case(edges, ".tsv") ? '\t' : ',';
  std::optional<TextFile> node_table;
  if (nodes.size() == 1) node_table = tables.open(nodes[0]);
  Dataset data = read_edge_table(edge_table, edges == tables.edges || !is_plain_text(edges), options, notify,
                                 node_table ? &*node_table : nullptr);
  if (node_table) {
    data.node_columns = join_node_table(data, *node_table, options, notify);
    std::erase(rest, nodes[0]);
  }
  if (!rest.empty())
    notify(concat(tables.place, ": not used: ", short_list(rest), "; ",
                  given.sheets.empty() && edge_table.origin() == TextFile::Origin::kSheet
                      ? "--sheets EDGES,NODES"
                      : "--node-table",
                  " names the node table"));
  layout.restore(data, notify);
  return data;
}

}  // namespace napgnn
