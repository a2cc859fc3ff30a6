// DGL's CSV folders of many graphs, in which each row of nodes.csv, edges.csv and graphs.csv has a graph_id.
// A folder of one graph is just a pair of tables.

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/tables.hpp"

namespace napgnn::formats::dgl {
namespace {

using Names = TableStart::Names;

constexpr const char* kGraphId = "graph_id";

bool has_graph_id(const Names& names) { return find_name(names, kGraphId) < names.size(); }

/// A table whose rows are found by their graph.
class GraphRows {
 public:
  /// The values of `keys` name a row within its graph.
  GraphRows(TextFile file, const Names& keys, const ReadOptions& options, const Notify& notify)
      : file_(std::move(file)), table_(file_, options, has_graph_id, notify) {
    table_.take_header();
    names_ = table_.column_names();
    for (const std::string& key : keys) keys_.push_back(column(key));
    graph_column_ = column(kGraphId);
    for (Records records = table_.records(); table_.next_row(records);) {
      table_.check_width(records);
      const auto [entry, is_new] = positions_.try_emplace(std::string(records.fields()[graph_column_].text));
      if (is_new) graphs.push_back(entry->first);
      entry->second.push_back(records.position());
    }
  }

  /// Calls add(the keys' values, the position) for each row of the graph, which gives its row of
  /// `attributes`.
  template <class Add>
  void read(const std::string& graph, Attributes& attributes, const Add& add) {
    auto entry = positions_.extract(graph);
    if (entry.empty()) return;
    Records records = table_.records();
    for (const size_t position : entry.mapped()) {
      records.move_to(position);
      table_.next_row(records);
      const std::vector<Records::Field>& fields = records.fields();
      Names keys;
      for (const size_t key : keys_) keys.emplace_back(fields[key].text);
      const int64_t row = add(keys, position);
      for (size_t i = 0; i < names_.size(); ++i) {
        if (i != graph_column_ && std::count(keys_.begin(), keys_.end(), i) == 0)
          attributes.set(names_[i], row, table_.cell(fields[i]), fields[i].text);
      }
    }
  }

  void require_all_read() const {
    if (!positions_.empty())
      file_.fail_at(positions_.begin()->second[0], "the graph ", excerpt(positions_.begin()->first),
                    " has no nodes");
  }

  const TextFile& file() const { return file_; }

  Names graphs;  ///< In the order in which they appear.

 private:
  size_t column(const std::string& name) const {
    const size_t found = find_name(names_, name);
    if (found == names_.size())
      fail(file_.place(), "it has no column '", name, "', only ", short_list(names_));
    return found;
  }

  TextFile file_;
  TableStart table_;
  Names names_;
  std::vector<size_t> keys_;
  size_t graph_column_ = 0;
  std::map<std::string, std::vector<size_t>> positions_;
};

Dataset read(const Input& input, const ReadOptions& given, const Notify& notify) {
  ReadOptions options = given;
  options.comma_lists = true;
  GraphRows nodes(input.text("nodes.csv"), {"node_id"}, options, notify);
  GraphRows edges(input.text("edges.csv"), {"src_id", "dst_id"}, options, notify);
  std::optional<GraphRows> graphs;
  if (input.find("graphs.csv")) graphs.emplace(input.text("graphs.csv"), Names(), options, notify);
  GraphBuilder builder(nodes.file(), GraphBuilder::Nodes::kImplied);
  for (const std::string& graph : nodes.graphs) {
    nodes.read(graph, builder.nodes,
               [&](const Names& id, size_t position) { return builder.declare_node(id[0], position); });
    edges.read(graph, builder.edges, [&](const Names& ends, size_t position) {
      for (const std::string& end : ends) {
        if (builder.index().find(builder.index().key(end)) == NodeIndex::kUndeclared)
          edges.file().fail_at(position, "the graph ", excerpt(graph), " has no node ", excerpt(end));
      }
      return builder.add_edge(ends[0], ends[1], position);
    });
    if (graphs)
      graphs->read(graph, builder.graphs,
                   [&](const Names& /*keys*/, size_t /*position*/) { return builder.graph(); });
    builder.end_graph(graph, true);
  }
  if (nodes.graphs.empty()) fail(nodes.file().place(), "it has no rows");
  edges.require_all_read();
  if (graphs) graphs->require_all_read();
  Dataset data = std::move(builder).finish({input.path(), options, notify});
  ColumnLayout("", input.path()).restore(data, notify);
  return data;
}

bool recognises(const Input& input) {
  if (!input.chosen().empty() || !input.find("nodes.csv") || !input.find("edges.csv")) return false;
  const std::string start = lower_case(input.start("edges.csv"));
  const std::string_view header = std::string_view(start).substr(0, start.find_first_of("\r\n"));
  return header.find(kGraphId) != header.npos && header.find("src_id") != header.npos;
}

}  // namespace

Format format() { return {"dgl", recognises, read}; }

}  // namespace napgnn::formats::dgl
