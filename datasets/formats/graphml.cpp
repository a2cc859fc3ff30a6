// GraphML. pugixml neither fetches nor expands a document's own entities.

#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <utility>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/io/output.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn::formats::graphml {
namespace {

using Element = pugi::xml_node;

/// Without a namespace prefix.
std::string_view tag_of(const Element& element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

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
      : file_(file), notify_(notify), graph_(file, GraphBuilder::Nodes::kDeclared) {}

  Dataset read(const ReadOptions& options) && {
    pugi::xml_document document;
    const Element root = load(document);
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

  template <class... Parts>
  [[noreturn]] void fail_at(const Element& element, const Parts&... parts) const {
    file_.fail_at(element.offset_debug(), parts...);
  }

  Element load(pugi::xml_document& document) const {
    const std::string_view text = file_.text();
    const pugi::xml_parse_result result = document.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) {
      const bool cut = result.status != pugi::status_no_document_element &&
                       text.find("graphml>", result.offset) == text.npos;
      file_.fail_at(result.offset, cut ? "the file ends before its open elements are closed"
                                       : "it is not well-formed XML: " + lower_case(result.description()));
    }
    const Element root = document.document_element();
    if (tag_of(root) != "graphml") fail_at(root, "its root is <", root.name(), ">; expected <graphml>");
    return root;
  }

  void add_key(const Element& element) {
    const std::string id = required(element, "id");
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

  const char* required(const Element& element, const char* name) const {
    if (element.attribute(name).empty()) fail_at(element, "<", element.name(), "> has no ", name);
    return element.attribute(name).value();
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
        fail_at(element, "'", key.name, "' is ", excerpt(text), ", but its type is ", key.type);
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
      if (++defaults_used_ > kFreeDefaults + 20 * std::ssize(file_.text()))
        fail_at(element,
                "the keys' defaults fill far more values than the file has bytes, which is past the limit");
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
      const auto key = keys.find(std::string_view(required(child, "key")));
      if (has_markup(child)) {
        read_drawing(attributes, row, child);
      } else if (key != keys.end()) {
        set(attributes, row, key->second, child);
      } else {
        attributes.set(required(child, "key"), row, Cell::kValue,
                       text_of(child));  // Gephi has left keys out.
      }
    }
  }

  void read_members(const Element& graph, int depth) {
    if (depth > kDeepestNesting)
      fail_at(graph, "graphs nest more than ", kDeepestNesting, " deep, which is the limit");
    const bool usually_directed =
        lower_case(graph.attribute("edgedefault").as_string("undirected")) == "directed";
    if (depth == 0) declared_directed_ = usually_directed;
    for (const Element& child : graph) {
      const std::string_view tag = tag_of(child);
      if (tag == "node") {
        read_data(child, "node", graph_.nodes,
                  graph_.declare_node(required(child, "id"), child.offset_debug()), depth);
      } else if (tag == "edge") {
        const int64_t row =
            graph_.add_edge(required(child, "source"), required(child, "target"), child.offset_debug());
        directions_.push_back(child.attribute("directed").as_bool(usually_directed));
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
    const int64_t first = std::ssize(directions_);
    read_members(element, 0);
    read_data(element, "graph", graph_.graphs, graph_.graph(), 0);
    const int64_t edges = std::ssize(directions_) - first;
    const int64_t directed = std::count(directions_.begin() + first, directions_.end(), true);
    if (directed > 0 && directed < edges) {
      notify_(file_.place() +
              ": some edges are undirected; all are read as directed, and 'directed' says which");
      for (int64_t e = first; e < first + edges; ++e)
        graph_.edges.set("directed", e, Cell::kText, directions_[e] ? "true" : "false");
    }
    graph_.end_graph(element.attribute("id").value(), edges == 0 ? declared_directed_ : directed > 0);
  }

  static constexpr int64_t kFreeDefaults = 1'000'000;

  const TextFile& file_;
  const Notify& notify_;
  GraphBuilder graph_;
  std::map<std::string, std::unordered_map<std::string, Key, StringHash, std::equal_to<>>> keys_;
  std::map<std::string, std::vector<Key>> defaults_;
  std::map<std::string, int64_t> left_out_;
  std::vector<bool> directions_;
  int64_t defaults_used_ = 0;
  bool declared_directed_ = false;
  bool nested_ = false;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return GraphmlReader(file, notify).read(options);
}

/// Counts in `replaced` the control characters, which XML 1.0 cannot hold.
std::string escaped(std::string_view text, int64_t& replaced) {
  constexpr char32_t kControlPictures = 0x2400;
  std::string xml;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      xml += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&quot;";
    } else if (letter == '\t' || is_line_end(letter)) {
      xml += concat("&#", int{letter}, ";");
    } else if (static_cast<unsigned char>(letter) < ' ') {
      append_utf8(xml, kControlPictures + letter);
      ++replaced;
    } else {
      xml += letter;
    }
  }
  return xml;
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  const FieldSet written(data, {.edge_words = {"key"}, .names_graph = true}, destination.path, notify);
  int64_t replaced = 0;
  const auto xml = [&replaced](std::string_view text) { return escaped(text, replaced); };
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
  if (replaced > 0)
    notify(concat(destination.path.string(), ": warning: XML cannot hold control characters; ", replaced,
                  " became symbols"));
}

bool recognises(const Input& input) {
  return trimmed(input.text_head()).starts_with('<') &&
         input.text_head().find("graphml") != std::string::npos &&
         input.text_head().find("<html") == std::string::npos;
}

}  // namespace

Format format() { return {"graphml", recognises, read_text<parse>, {".graphml", ".xml"}, write}; }

}  // namespace napgnn::formats::graphml
