// GraphML.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/common/xml.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/io/array.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::graphml {
namespace {

bool has_markup(const Element& element) {
  return !element.find_child([](const Element& child) { return child.type() == pugi::node_element; }).empty();
}

std::string text_of(const Element& element) {
  std::string text;
  for (const Element& child : element) text += child.value();
  return text;
}

/// graph-tool writes 0x1.8p+1, and a typed 007 is 7.
std::string usual_number(std::string_view given) {
  std::string text(trimmed(given));
  const size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (text.find_first_of("xX") == sign + 1) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (*end == '\0' && std::isfinite(value)) return number_text(value);
  }
  size_t zeros = 0;
  while (text[sign + zeros] == '0' && is_digit(text[sign + zeros + 1])) ++zeros;
  return text.erase(sign, zeros);
}

class GraphmlReader {
 public:
  GraphmlReader(const TextFile& file, const Notify& notify)
      : xml_(file, "graphml"),
        file_(xml_.text()),
        notify_(notify),
        graph_(file_, GraphBuilder::Nodes::kDeclared) {}

  Dataset read(const ReadOptions& options) && {
    const Element root = xml_.root();
    for (const Element& child : root) {
      if (tag_of(child) == "key") add_key(child);
    }
    for (const Element& child : root) {
      if (tag_of(child) == "graph") read_graph(child);
      if (tag_of(child) == "data") ++left_out_["data element(s) of the whole document"];
    }
    if (graph_.graph() == 0) fail(file_.place(), "it has no <graph> element");
    for (const auto& [what, count] : left_out_)
      notify_(concat(file_.place(), ": left out: ", count, " ", what));
    if (nested_) notify_(file_.place() + ": its nested graphs are merged into the one around them");
    return std::move(graph_).finish({file_.place(), options, notify_});
  }

 private:
  struct Key {
    std::string name, type, owner;
    Element fallback;
  };

  void add_key(const Element& element) {
    const std::string id = xml_.required(element, "id");
    Key key{element.attribute("attr.name").as_string(id.c_str()),
            lower_case(element.attribute("attr.type").as_string("string")),
            element.attribute("for").as_string("all"),
            element.find_child([](const Element& child) { return tag_of(child) == "default"; })};
    // Some writers use one id for a node key and an edge key.
    for (const char* owner : {"node", "edge", "graph"}) {
      const bool own = key.owner == owner || key.owner == "all";
      if (own || !keys_[owner].contains(id)) keys_[owner][id] = key;
      if (own && !key.fallback.empty() && !has_markup(key.fallback)) defaults_[owner].push_back(key);
    }
  }

  void set(Attributes& attributes, int64_t row, const Key& key, const Element& element) {
    std::string text = text_of(element);
    Cell kind = Cell::kText;
    if (key.type == "boolean") {
      const std::string word = lower_case(trimmed(text));
      text = word == "1" || word == "yes" ? "true" : word == "0" || word == "no" ? "false" : word;
    } else if (key.type == "int" || key.type == "long" || key.type == "float" || key.type == "double" ||
               key.type == "integer" || key.type == "short") {
      kind = Cell::kValue;
      text = usual_number(text);
      char* end = nullptr;
      std::strtod(text.c_str(), &end);
      if (*end != '\0')
        xml_.fail_at(element, "'", key.name, "' is ", excerpt(text), ", but its type is ", key.type);
    } else if (key.type.starts_with("vector_") && key.type != "vector_string") {
      kind = Cell::kList;
      const std::vector<std::string> items = split_at(std::exchange(text, ""), ',');
      for (const std::string& item : items) text.append(text.empty() ? "" : ",").append(usual_number(item));
    }
    attributes.set(key.name, row, kind, text);
  }

  /// Of yEd's drawing, only the caption is data.
  void read_drawing(Attributes& attributes, int64_t row, const Element& data) {
    ++left_out_["data element(s) that hold markup, such as drawings (but for their captions)"];
    const Element caption = data.find_node([](const Element& one) {
      return (tag_of(one) == "NodeLabel" || tag_of(one) == "EdgeLabel") &&
             !trimmed(one.child_value()).empty();
    });
    if (!caption.empty()) attributes.set("label", row, Cell::kText, trimmed(caption.child_value()));
  }

  void read_data(const Element& element, const std::string& owner, Attributes& attributes, int64_t row,
                 int depth) {
    for (const Key& key : defaults_[owner]) {
      require_memory(
          file_.place(),
          default_bytes_ += kBytesForAValue + static_cast<int64_t>(std::strlen(key.fallback.child_value())));
      set(attributes, row, key, key.fallback);
    }
    const auto& keys = keys_[owner];
    for (const Element& child : element) {
      const std::string_view tag = tag_of(child);
      if (tag == "port" || tag == "desc") ++left_out_[concat("<", tag, "> element(s)")];
      if (tag == "graph" && owner != "graph") {
        nested_ = true;
        read_members(child, depth + 1);
      }
      if (tag != "data") continue;
      const auto key = keys.find(std::string_view(xml_.required(child, "key")));
      if (has_markup(child)) {
        read_drawing(attributes, row, child);
      } else if (key != keys.end()) {
        set(attributes, row, key->second, child);
      } else {
        attributes.set(xml_.required(child, "key"), row, Cell::kValue,
                       text_of(child));  // Gephi has left keys out.
      }
    }
  }

  void read_members(const Element& graph, int depth) {
    if (depth > kDeepestNesting)
      xml_.fail_at(graph, "graphs nest more than ", kDeepestNesting, " deep, which is the limit");
    const bool usually_directed =
        lower_case(graph.attribute("edgedefault").as_string("undirected")) == "directed";
    if (depth == 0) declared_directed_ = usually_directed;
    for (const Element& child : graph) {
      const std::string_view tag = tag_of(child);
      if (tag == "node") {
        read_data(child, "node", graph_.nodes,
                  graph_.declare_node(xml_.required(child, "id"), child.offset_debug()), depth);
      } else if (tag == "edge") {
        const int64_t row = graph_.add_edge(xml_.required(child, "source"), xml_.required(child, "target"),
                                            child.offset_debug());
        graph_.add_direction(child.attribute("directed").as_bool(usually_directed));
        for (const char* name : {"id", "label", "sourceport", "targetport"}) {
          if (const auto value = child.attribute(name))
            graph_.edges.set(name, row, Cell::kValue, value.value());
        }
        read_data(child, "edge", graph_.edges, row, depth);
      } else if (tag == "hyperedge" || tag == "locator" || (tag == "data" && depth > 0)) {
        ++left_out_[tag == "data" ? "data element(s) of nested graphs" : concat("<", tag, "> element(s)")];
      }
    }
  }

  void read_graph(const Element& element) {
    read_members(element, 0);
    read_data(element, "graph", graph_.graphs, graph_.graph(), 0);
    graph_.end_graph(element.attribute("id").value(), graph_.settle_directions(declared_directed_, notify_));
  }

  XmlFile xml_;
  const TextFile& file_;
  const Notify& notify_;
  GraphBuilder graph_;
  std::map<std::string, std::unordered_map<std::string, Key, StringHash, std::equal_to<>>> keys_;
  std::map<std::string, std::vector<Key>> defaults_;
  std::map<std::string, int64_t> left_out_;
  int64_t default_bytes_ = 0;
  bool declared_directed_ = false;
  bool nested_ = false;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return GraphmlReader(file, notify).read(options);
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  const FieldSet written(data, {.edge_words = {"key"}, .names_graph = true}, destination.path, notify);
  XmlEscaper xml;
  TextOutput out(destination);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " << written.layout
      << " -->\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  const auto write_keys = [&](const std::vector<Field>& fields, std::string_view owner) {
    constexpr std::array kTypes = {"long", "double", "boolean", "string"};
    for (int64_t i = 0; i < std::ssize(fields); ++i) {
      out << "  <key id=\"" << owner.substr(0, 1) << i << "\" for=\"" << owner << "\" attr.name=\""
          << xml(fields[i].name) << "\" attr.type=\"" << kTypes[static_cast<size_t>(fields[i].type)]
          << "\"/>\n";
    }
  };
  const auto write_data = [&](const std::vector<Field>& fields, std::string_view prefix, int64_t row) {
    for (int64_t i = 0; i < std::ssize(fields); ++i) {
      const std::string text = fields[i].text(row);
      if (!text.empty()) out << "<data key=\"" << prefix << i << "\">" << xml(text) << "</data>";
    }
  };
  write_keys(written.graph, "graph");
  write_keys(written.nodes, "node");
  write_keys(written.edges, "edge");
  out << "  <graph" << (written.graph_name.empty() ? "" : " id=\"" + xml(written.graph_name) + "\"")
      << " edgedefault=\"" << (data.directed ? "directed" : "undirected") << "\">";
  write_data(written.graph, "g", 0);
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    out << "\n    <node id=\"" << xml(written.id(node)) << "\">";
    write_data(written.nodes, "n", node);
    out << "</node>";
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << "\n    <edge source=\"" << xml(written.id(data.src[e])) << "\" target=\""
        << xml(written.id(data.dst[e])) << "\">";
    write_data(written.edges, "e", e);
    out << "</edge>";
  }
  (out << "\n  </graph>\n</graphml>\n").commit();
  xml.report(destination.path, notify);
}

bool recognises(const Input& input) { return root_tag(input.text_head()) == "graphml"; }

}  // namespace

Format format() { return {"graphml", recognises, read_text<parse>, {".graphml", ".xml"}, write}; }

}  // namespace napgnn::formats::graphml
