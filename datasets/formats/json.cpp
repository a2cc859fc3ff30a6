// Node-link JSON, as NetworkX and d3 have it.

#include "datasets/formats/json.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/common/node_index.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/json.hpp"
#include "datasets/io/output.hpp"
#include "datasets/transforms/edge_counts.hpp"

namespace napgnn::formats::json {
namespace {

class NodeLinkReader final : public JsonVisitor {
 public:
  explicit NodeLinkReader(const TextFile& file) : file_(file), index_(file.text().size()) {}

  bool enter(const Path& path, Kind kind) override {
    if (path.empty()) return kind == Kind::kObject;
    if (path.size() == 1) {
      const std::string key = lower_case(path[0]);
      const bool list = kind == Kind::kList;
      const bool edges = (key == "links" || key == "edges") && !std::exchange(has_edges_, true);
      part_ = list && key == "nodes"    ? Part::kNodes
              : list && edges           ? Part::kEdges
              : !list && key == "graph" ? Part::kGraph
                                        : Part::kOther;
      if (edges && !list) file_.fail_at(position, "'", path[0], "' is not a list");
      return part_ != Part::kOther;
    }
    if (path.size() > 2 || part_ == Part::kGraph) return false;
    if (part_ == Part::kNodes && kind == Kind::kList) return false;
    (part_ == Part::kNodes ? node_positions_ : edge_positions_).push_back(position);
    if (part_ == Part::kNodes) ids_.emplace_back();
    ends_ = {};
    pair_ = kind == Kind::kList;
    return true;
  }

  void leave(const Path& path) override {
    if (path.size() != 2 || part_ != Part::kEdges) return;
    if (!ends_[0] || !ends_[1])
      file_.fail_at(edge_positions_.back(), "the link has no ", ends_[0] ? "target" : "source");
    data_.src.push_back(*ends_[0]);
    data_.dst.push_back(*ends_[1]);
  }

  void value(const Path& path, Kind kind, std::string_view text) override {
    if (path.empty()) fail(file_.place(), "it is JSON, but not an object with the lists 'nodes' and 'links'");
    const Cell cell = kind == Kind::kNumber ? Cell::kValue : kind == Kind::kList ? Cell::kList : Cell::kText;
    const std::string& key = path.back();
    if (path.size() == 1) {
      if (key == "directed") directed_ = lower_case(text) == "true" || text == "1";
      if (key == "adjacency" || key == "elements") other_style_ = key;
      if (key != "directed" && key != "multigraph" && key != "napgnn" && text != "[]")
        graph_.set(key, 0, cell, text);
    } else if (part_ == Part::kGraph) {
      graph_.set(key, 0, cell, text);
    } else if (part_ == Part::kNodes && path.size() == 2) {
      node_positions_.push_back(position);
      ids_.emplace_back(text);
    } else if (path.size() == 2) {
      file_.fail_at(position, "a link is ", excerpt(text), "; expected an object with a source and a target");
    } else if (part_ == Part::kNodes) {
      if (key != "id") return nodes_.set(key, std::ssize(ids_) - 1, cell, text);
      if (kind != Kind::kNull) ids_.back() = text;
    } else if (const int end = end_named(key); end >= 0 && kind != Kind::kNull) {
      ends_[end] = index_.key(text);
      numeric_ends_ = numeric_ends_ && kind == Kind::kNumber;
    } else {
      edges_.set(pair_ ? kWeightName : key, data_.num_edges(), cell, text);
    }
  }

  Dataset finish(bool prefer_positions, const ReadOptions& options, const Notify& notify) && {
    if (!has_edges_) {
      fail(file_.place(), "it is JSON, but has no list 'links' or 'edges'",
           other_style_.empty()
               ? ""
               : concat("; its layout with '", other_style_, "' is not read, so save it as node-link data"));
    }
    data_.directed = directed_.value_or(options.plan_version < 2);
    if (!directed_ && !data_.directed)
      notify(file_.place() + ": it has no key \"directed\", so its edges are undirected, as in NetworkX");
    const Attributes::Context context{file_.place(), options, notify};
    data_.node_columns = std::move(nodes_).finish(std::ssize(ids_), context);
    data_.edge_columns = std::move(edges_).finish(data_.num_edges(), context);
    data_.graph_columns = std::move(graph_).finish(1, context);
    name_nodes();
    resolve_ends(prefer_positions || !has_ids_, notify);
    data_.node_offsets.push_back(std::max(std::ssize(ids_), index_.size()));
    data_.edge_offsets.push_back(data_.num_edges());
    drop_plain_ids(data_.node_ids);
    return std::move(data_);
  }

 private:
  enum class Part { kOther, kNodes, kEdges, kGraph };

  int end_named(const std::string& key) const {
    if (pair_) return !ends_[0] ? 0 : !ends_[1] ? 1 : -1;
    if (key == "source" || key == "target") return key == "source" ? 0 : 1;
    return (key == "from" && !ends_[0]) ? 0 : (key == "to" && !ends_[1]) ? 1 : -1;
  }

  void name_nodes() {
    has_ids_ = std::any_of(ids_.begin(), ids_.end(), [](const auto& id) { return id.has_value(); });
    for (size_t i = 0; has_ids_ && i < ids_.size(); ++i) {
      if (!ids_[i]) file_.fail_at(node_positions_[i], "the node has no id, though others have");
      data_.node_ids.push_back(std::move(*ids_[i]));
    }
    for (const char* name : {"name", "key", "label"}) {
      const Column* const column = find_column(data_.node_columns, name);
      if (column != nullptr && data_.node_ids.empty()) data_.node_ids = as_ids(*column);
    }
    for (int64_t i = 0; i < std::ssize(data_.node_ids); ++i) {
      if (index_.declare(index_.key(data_.node_ids[i])) != i)
        file_.fail_at(node_positions_[i], "the node id ", excerpt(data_.node_ids[i]), " is declared twice");
    }
  }

  void resolve_ends(bool prefer_positions, const Notify& notify) {
    const auto by_id = [this](NodeIndex::Key key) { return index_.find(key); };
    const auto by_position = [this](NodeIndex::Key key) {
      const int64_t at = key >= 0 ? key : plain_integer(index_.id(key)).value_or(-1);
      return numeric_ends_ && at < std::ssize(ids_) ? static_cast<int32_t>(std::max<int64_t>(at, -1)) : -1;
    };
    // The first edge with an end that is not found, or the number of edges.
    const auto first_miss = [this](const auto& find) {
      int64_t e = 0;
      while (e < data_.num_edges() && find(data_.src[e]) >= 0 && find(data_.dst[e]) >= 0) ++e;
      return e;
    };
    if (ids_.empty()) {
      index_.declare_rest(data_.src, data_.dst, 0);
      for (const NodeIndex::Key key : index_.keys()) data_.node_ids.push_back(index_.id(key));
    }
    const int64_t edges = data_.num_edges();
    const bool ids_fit = first_miss(by_id) == edges;
    const bool positions = first_miss(by_position) == edges && (prefer_positions || !ids_fit);
    if (!ids_fit && !positions) {
      const bool counting = numeric_ends_ && !has_ids_;
      const int64_t e = counting ? first_miss(by_position) : first_miss(by_id);
      const bool source = (counting ? by_position(data_.src[e]) : by_id(data_.src[e])) < 0;
      const std::string id = index_.id(source ? data_.src[e] : data_.dst[e]);
      file_.fail_at(edge_positions_[e],
                    counting ? concat("endpoint ", id, " is outside the ", ids_.size(), " nodes listed")
                             : concat("node id ", id, " is used by an edge but never declared"));
    }
    if (positions && !prefer_positions)
      notify(file_.place() +
             ": the links' numbers are not all ids, and are read as positions in the list of nodes");
    for (std::vector<int32_t>* ends : {&data_.src, &data_.dst}) {
      for (int32_t& end : *ends) end = positions ? by_position(end) : by_id(end);
    }
  }

  const TextFile& file_;
  NodeIndex index_;
  Dataset data_;
  Attributes nodes_{"node"}, edges_{"edge"}, graph_{"graph"};
  std::vector<std::optional<std::string>> ids_;
  std::vector<size_t> node_positions_, edge_positions_;
  std::array<std::optional<NodeIndex::Key>, 2> ends_;
  Part part_ = Part::kOther;
  std::optional<bool> directed_;
  std::string other_style_;
  bool has_edges_ = false, has_ids_ = false, numeric_ends_ = true;
  bool pair_ = false;  ///< The link is a list: source, target and perhaps a weight.
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return read_node_link(file, false, options, notify);
}

void write_fields(TextOutput& out, const std::vector<Field>& fields, int64_t row, bool first = false) {
  for (const Field& field : fields) {
    const std::string text = field.text(row);
    if (text.empty()) continue;
    out << (std::exchange(first, false) ? "" : ", ") << json_string(field.name) << ": "
        << (field.type == Field::Type::kText ? json_string(text) : text);
  }
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  const FieldSet written(data, {{"id"}, {"source", "target", "key"}}, destination.path, notify);
  bool numbered = true;
  for (int64_t node = 0; numbered && node < data.num_nodes(); ++node)
    numbered = plain_integer(written.id(node)).has_value();
  const auto id = [&](int64_t node) { return numbered ? written.id(node) : json_string(written.id(node)); };
  TextOutput out(destination);
  out << "{\"napgnn\": \"" << written.layout << "\",\n \"directed\": " << (data.directed ? "true" : "false")
      << ",\n \"multigraph\": " << (has_parallel_edges(data) ? "true" : "false") << ",\n \"graph\": {";
  write_fields(out, written.graph, 0, true);
  out << "},\n \"nodes\": [";
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    out << (node == 0 ? "\n  {\"id\": " : ",\n  {\"id\": ") << id(node);
    write_fields(out, written.nodes, node);
    out << "}";
  }
  out << "],\n \"edges\": [";
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << (e == 0 ? "\n  {\"source\": " : ",\n  {\"source\": ") << id(data.src[e])
        << ", \"target\": " << id(data.dst[e]);
    write_fields(out, written.edges, e);
    out << "}";
  }
  (out << "]}\n").commit();
}

bool recognises(const Input& input) {
  const std::string_view head = trimmed(input.text_head());
  return head.starts_with('{') && trimmed(head.substr(1)).starts_with('"');
}

}  // namespace

Dataset read_node_link(const TextFile& file, bool prefer_positions, const ReadOptions& options,
                       const Notify& notify) {
  NodeLinkReader reader(file);
  walk_json(file, reader, notify);
  return std::move(reader).finish(prefer_positions, options, notify);
}

Format format() { return {"json", recognises, read_text<parse>, {".json"}, write}; }

}  // namespace napgnn::formats::json
