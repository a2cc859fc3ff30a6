// GEXF, Gephi's format: https://gexf.net

#include <algorithm>
#include <map>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/common/xml.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/array.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::gexf {
namespace {

class GexfReader {
 public:
  GexfReader(const TextFile& file, const Notify& notify)
      : xml_(file, "gexf"), notify_(notify), graph_(xml_.text(), GraphBuilder::Nodes::kDeclared) {}

  Dataset read(const ReadOptions& options) && {
    const Element graph = child_of(xml_.root(), "graph");
    if (graph.empty()) fail(place(), "it has no <graph> element");
    usually_directed_ = lower_case(graph.attribute("defaultedgetype").value()) == "directed";
    for (const Element& child : graph) {
      if (tag_of(child) == "attributes") declare(child);
    }
    read_members(graph, 0);
    for (const auto& [what, count] : left_out_) notify_(concat(place(), ": left out: ", count, " ", what));
    graph_.end_graph(graph.attribute("name").value(), graph_.settle_directions(usually_directed_, notify_));
    Dataset data = std::move(graph_).finish({place(), options, notify_});
    if (labels_are_ids_) take_column(data.node_columns, "label");
    return data;
  }

 private:
  struct Declaration {
    std::string title, type;
  };
  struct Class {
    std::map<std::string, Declaration, std::less<>> by_id;
    std::vector<std::pair<Declaration, std::string>> defaults;
  };

  const std::string& place() const { return xml_.text().place(); }

  void declare(const Element& list) {
    Class& owner = lower_case(list.attribute("class").value()) == "edge" ? of_edges_ : of_nodes_;
    for (const Element& one : list) {
      if (tag_of(one) != "attribute") continue;
      const char* const id = xml_.required(one, "id");
      const Declaration& declared =
          owner.by_id[id] = {one.attribute("title").as_string(id), lower_case(one.attribute("type").value())};
      if (const Element fallback = child_of(one, "default"))
        owner.defaults.emplace_back(declared, fallback.child_value());
      labels_are_ids_ = labels_are_ids_ && (&owner == &of_edges_ || declared.title != "label");
    }
  }

  void set(Attributes& attributes, int64_t row, const Declaration& declared, std::string text,
           const Element& element) {
    const std::string& type = declared.type;
    const bool numeric = type.ends_with("integer") || type.ends_with("int") || type.ends_with("long") ||
                         type.ends_with("float") || type.ends_with("double") || type.ends_with("decimal") ||
                         type.ends_with("short") || type.ends_with("byte");
    Cell kind = Cell::kText;
    if (type == "boolean") {
      const std::string word = lower_case(trimmed(text));
      text = word == "1" ? "true" : word == "0" ? "false" : word;
    } else if (numeric && type.starts_with("list")) {
      kind = Cell::kList;
      std::replace(text.begin(), text.end(), '|', ',');
    } else if (numeric) {
      kind = Cell::kValue;
      text = std::string(trimmed(text));
      if (!text.empty() && !parse_number(text))
        xml_.fail_at(element, "'", declared.title, "' is ", excerpt(text), ", but its type is ", type);
    }
    attributes.set(declared.title, row, kind, text);
  }

  void read_values(const Element& element, const Class& owner, Attributes& attributes, int64_t row) {
    for (const auto& [declared, text] : owner.defaults) {
      require_memory(place(), default_bytes_ += kBytesForAValue + std::ssize(text));
      set(attributes, row, declared, text, element);
    }
    for (const char* name : {"label", "kind", "pid", "start", "end", "timestamp"}) {
      if (const auto value = element.attribute(name)) attributes.set(name, row, Cell::kText, value.value());
    }
    for (const Element& child : element) {
      const std::string_view tag = tag_of(child);
      if (tag == "spells" || tag == "parents") ++left_out_[concat("<", tag, "> element(s)")];
      if (tag == "position" || tag == "color" || tag == "size" || tag == "shape" || tag == "thickness") {
        for (const pugi::xml_attribute& one : child.attributes())
          attributes.set(concat("graphics.", one.name() == std::string_view("value") ? tag : one.name()), row,
                         Cell::kValue, one.value());
      }
    }
    std::set<std::string_view> seen;
    for (const Element& value : child_of(element, "attvalues")) {
      if (tag_of(value) != "attvalue") continue;
      const std::string_view id = value.attribute("for").as_string(value.attribute("id").value());
      if (!seen.insert(id).second) ++left_out_["earlier value(s) of attributes that change over time"];
      const auto declared = owner.by_id.find(id);
      set(attributes, row, declared != owner.by_id.end() ? declared->second : Declaration{std::string(id)},
          value.attribute("value").value(), value);
    }
  }

  void read_edge(const Element& edge) {
    const int64_t row =
        graph_.add_edge(xml_.required(edge, "source"), xml_.required(edge, "target"), edge.offset_debug());
    graph_.add_direction(edge.attribute("type") ? lower_case(edge.attribute("type").value()) == "directed"
                                                : usually_directed_);
    if (const auto weight = edge.attribute("weight"))
      set(graph_.edges, row, {kWeightName, "double"}, weight.value(), edge);
    if (const std::string_view id = edge.attribute("id").value(); !id.empty() && !plain_integer(id))
      graph_.edges.set("id", row, Cell::kText, id);
    read_values(edge, of_edges_, graph_.edges, row);
  }

  /// A node may hold more nodes and edges.
  void read_members(const Element& holder, int depth) {
    if (depth > kDeepestNesting)
      xml_.fail_at(holder, "nodes nest more than ", kDeepestNesting, " deep, which is the limit");
    for (const Element& list : holder) {
      if (tag_of(list) != "nodes" && tag_of(list) != "edges") continue;
      for (const Element& one : list) {
        if (tag_of(one) == "edge") read_edge(one);
        if (tag_of(one) != "node") continue;
        const std::string_view id = xml_.required(one, "id");
        const int64_t row = graph_.declare_node(id, one.offset_debug());
        labels_are_ids_ = labels_are_ids_ && id == one.attribute("label").value();
        if (depth > 0) graph_.nodes.set("pid", row, Cell::kText, holder.attribute("id").value());
        read_values(one, of_nodes_, graph_.nodes, row);
        read_members(one, depth + 1);
      }
    }
  }

  XmlFile xml_;
  const Notify& notify_;
  GraphBuilder graph_;
  Class of_nodes_, of_edges_;
  std::map<std::string, int64_t> left_out_;
  int64_t default_bytes_ = 0;
  bool usually_directed_ = false;
  bool labels_are_ids_ = true;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return GexfReader(file, notify).read(options);
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  DroppedFields dropped(data, destination.path);
  dropped.add_values_of_one_graph();
  dropped.report("GEXF", "", notify);
  const FieldSet written(data, {.edge_words = {"id", "key"}, .graph_fields = false}, destination.path,
                         notify);
  XmlEscaper xml;
  TextOutput out(destination);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " << written.layout
      << " -->\n<gexf xmlns=\"http://www.gexf.net/1.2draft\" version=\"1.2\">\n  <graph mode=\"static\" "
         "defaultedgetype=\""
      << (data.directed ? "directed" : "undirected") << "\">\n";
  // Other programs look for these two in the element itself.
  const auto is_inline = [&](const std::vector<Field>& fields, const Field& field) {
    return field.name == "label" ||
           (&fields == &written.edges && field.name == kWeightName && !field.column->categorical);
  };
  for (const std::vector<Field>* fields : {&written.nodes, &written.edges}) {
    constexpr std::array kTypes = {"long", "double", "boolean", "string"};
    out << "    <attributes class=\"" << (fields == &written.nodes ? "node" : "edge") << "\">\n";
    for (int64_t i = 0; i < std::ssize(*fields); ++i) {
      const Field& field = (*fields)[i];
      if (!is_inline(*fields, field))
        out << "      <attribute id=\"" << i << "\" title=\"" << xml(field.name) << "\" type=\""
            << kTypes[static_cast<size_t>(field.type)] << "\"/>\n";
    }
    out << "    </attributes>\n";
  }
  const auto write_values = [&](const std::vector<Field>& fields, int64_t row, std::string_view tag) {
    std::string values;
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::string text = xml(fields[i].text(row));
      if (text.empty()) continue;
      if (is_inline(fields, fields[i])) {
        out << " " << fields[i].name << "=\"" << text << "\"";
      } else {
        values.append("<attvalue for=\"")
            .append(std::to_string(i))
            .append("\" value=\"")
            .append(text)
            .append("\"/>");
      }
    }
    if (values.empty()) return void(out << "/>\n");
    out << "><attvalues>" << values << "</attvalues></" << tag << ">\n";
  };
  const bool has_labels = std::any_of(written.nodes.begin(), written.nodes.end(),
                                      [](const Field& one) { return one.name == "label"; });
  out << "    <nodes>\n";
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    const std::string id = xml(written.id(node));
    out << "      <node id=\"" << id << (has_labels ? "" : "\" label=\"" + id) << "\"";
    write_values(written.nodes, node, "node");
  }
  out << "    </nodes>\n    <edges>\n";
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << "      <edge id=\"" << e << "\" source=\"" << xml(written.id(data.src[e])) << "\" target=\""
        << xml(written.id(data.dst[e])) << "\"";
    write_values(written.edges, e, "edge");
  }
  (out << "    </edges>\n  </graph>\n</gexf>\n").commit();
  xml.report(destination.path, notify);
}

bool recognises(const Input& input) { return root_tag(input.text_head()) == "gexf"; }

}  // namespace

Format format() { return {"gexf", recognises, read_text<parse>, {".gexf"}, write}; }

}  // namespace napgnn::formats::gexf
