// GML, the Graph Modelling Language: nested lists of keys and values.

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"
#include "datasets/io/unicode.hpp"
#include "datasets/transforms/edge_counts.hpp"

namespace napgnn::formats::gml {
namespace {

/// The character that `&name;` stands for, or 0. GML takes its names from ISO 8859-1.
char32_t entity(std::string_view name) {
  static const std::vector<std::string> latin1 = split_at(
      "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 "
      "sup3 "
      "acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde "
      "Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute "
      "Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde "
      "auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute "
      "ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml",
      ' ');
  if (name.starts_with('#')) {
    const bool hex = name.starts_with("#x") || name.starts_with("#X");
    uint32_t point = 0;
    const char* const end = name.data() + name.size();
    return std::from_chars(name.data() + (hex ? 2 : 1), end, point, hex ? 16 : 10).ptr == end ? point : 0;
  }
  const auto found = std::find(latin1.begin(), latin1.end(), name);
  if (found != latin1.end()) return 0xA0 + (found - latin1.begin());
  return name == "amp"    ? '&'
         : name == "quot" ? '"'
         : name == "lt"   ? '<'
         : name == "gt"   ? '>'
         : name == "apos" ? '\''
                          : 0;
}

std::string decoded(std::string_view text) {
  constexpr size_t kLongestEntity = 10;
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t length = text[at] == '&' ? text.substr(at + 1, kLongestEntity).find(';') : text.npos;
    if (const char32_t point = length == text.npos ? 0 : entity(text.substr(at + 1, length))) {
      append_utf8(plain, point);
      at += length + 1;
    } else if (text[at] != '\r') {
      plain += text[at];
    }
  }
  return plain;
}

/// Null if there is none. GML has no escapes, yet TinkerPop and OGDF write \" for a quote. That also ends a
/// string such as "C:\data\", so it is an escape only if the line still has a quote to close the string.
const char* closing_quote(const char* start) {
  const char* const first = std::strchr(start, '"');
  if (first == nullptr || first[-1] != '\\') return first;
  constexpr size_t kLongestLook = 1 << 12;  // Keeps a file of one line linear.
  const char* next = nullptr;
  size_t plain = 0;
  for (const char* at = first + 1;
       *at != '\0' && !is_line_end(*at) && (at < first + kLongestLook || plain == 0); ++at) {
    if (*at == '"' && at[-1] != '\\' && plain++ == 0) next = at;
  }
  return plain % 2 == 1 ? next : first;
}

class GmlReader {
 public:
  GmlReader(const TextFile& file, const Notify& notify)
      : file_(file),
        text_(file.text().data()),
        notify_(notify),
        graph_(file, GraphBuilder::Nodes::kDeclared) {}

  Dataset read(const ReadOptions& options) && {
    Values outside;
    for (std::string_view key; !(key = next_key(0)).empty();) {
      if (lower_case(key) == "graph" && opens_list()) {
        read_graph(outside.contains("directed") && outside["directed"].text == "1");
      } else {
        read_value(std::string(key), outside, 0);
      }
    }
    if (graph_.graph() == 0) fail(file_.place(), "it has no list 'graph [ ... ]', so it is not GML");
    Dataset data = std::move(graph_).finish({file_.place(), options, notify_});
    name_by_labels(data);
    return data;
  }

 private:
  struct Value {
    Cell kind = Cell::kText;
    std::string text;
    size_t order = 0;
  };
  using Values = std::map<std::string, Value>;

  void skip_space() {
    for (;; at_ += std::strcspn(text_ + at_, "\r\n")) {
      at_ += std::strspn(text_ + at_, " \t\r\n\f");
      if (text_[at_] != '#') return;
    }
  }

  std::string_view next_word() {
    const std::string_view word(text_ + at_, std::strcspn(text_ + at_, " \t\r\n\f[]\""));
    at_ += word.size();
    return word;
  }

  /// Empty at the end of the list, or at depth 0 of the file.
  std::string_view next_key(int depth) {
    skip_space();
    if (text_[at_] == '\0' && depth > 0)
      file_.fail_at(at_, "the file ends before its open brackets are closed");
    if (text_[at_] == '\0') return {};
    if (text_[at_] == ']' && depth > 0) return ++at_, std::string_view();
    if (!is_letter(text_[at_]) && text_[at_] != '_')
      file_.fail_at(at_, "found ", excerpt({text_ + at_, std::strcspn(text_ + at_, "\r\n")}),
                    " where a key was expected");
    return next_word();
  }

  bool opens_list() {
    skip_space();
    return text_[at_] == '[' && ++at_ > 0;
  }

  /// The keys of a nested list join its own with a dot, and the values of a repeated key make a list.
  void read_value(const std::string& key, Values& values, int depth) {
    if (opens_list()) {
      if (depth >= kDeepestNesting)
        file_.fail_at(at_, "lists nest more than ", kDeepestNesting, " deep, which is the limit");
      if (key.size() > kLongestPath)
        file_.fail_at(at_, "the keys of nested lists are longer than the limit of ", kLongestPath);
      for (std::string_view inner; !(inner = next_key(depth + 1)).empty();)
        read_value(key + "." + std::string(inner), values, depth + 1);
      return;
    }
    Value value{.order = at_};
    if (text_[at_] == '"') {
      const char* const end = closing_quote(text_ + at_ + 1);
      if (end == nullptr) file_.fail_at(at_, "the file ends inside a quoted string");
      std::string raw(text_ + at_ + 1, end);
      for (size_t at = 0; (at = raw.find("\\\"", at)) != raw.npos;) raw.erase(at, 1);
      value.text = decoded(raw);
      at_ = end + 1 - text_;
      if (value.text == "_networkx_list_start") return;
    } else {
      value.kind = Cell::kValue;
      value.text = next_word();
      if (value.text.empty())
        file_.fail_at(at_,
                      text_[at_] == '\0' ? "the file ends before the value of " : "there is no value for ",
                      excerpt(key));
    }
    const auto [entry, added] = values.try_emplace(key, value);
    if (added) return;
    entry->second.text += "," + value.text;
    if (entry->second.kind != Cell::kText)
      entry->second.kind = value.kind == Cell::kText ? Cell::kText : Cell::kList;
  }

  static void store(const Values& values, Attributes& attributes, int64_t row) {
    std::vector<const Values::value_type*> order;
    for (const auto& entry : values) order.push_back(&entry);
    std::sort(order.begin(), order.end(), [](auto* a, auto* b) { return a->second.order < b->second.order; });
    for (const auto* entry : order) attributes.set(entry->first, row, entry->second.kind, entry->second.text);
  }

  void read_member(bool node) {
    const size_t start = at_;
    Values values;
    for (std::string_view key; !(key = next_key(2)).empty();) read_value(std::string(key), values, 2);
    const auto take = [&](const char* key) {
      auto found = values.find(key);
      if (found == values.end())
        found = std::find_if(values.begin(), values.end(),
                             [key](const auto& one) { return lower_case(one.first) == key; });
      if (found == values.end()) file_.fail_at(start, node ? "the node" : "the edge", " has no ", key);
      return std::move(values.extract(found).mapped().text);
    };
    if (node) {
      const int64_t row = graph_.declare_node(take("id"), start);
      return store(values, graph_.nodes, row);
    }
    const std::string source = take("source");
    const int64_t row = graph_.add_edge(source, take("target"), start);
    store(values, graph_.edges, row);
  }

  /// OGDF has put `directed` before the graph.
  void read_graph(bool directed) {
    Values values;
    for (std::string_view key; !(key = next_key(1)).empty();) {
      const std::string word = lower_case(key);
      if ((word == "node" || word == "edge") && opens_list()) {
        read_member(word == "node");
      } else {
        read_value(word == "directed" ? word : std::string(key), values, 1);
      }
    }
    if (const auto flag = values.extract("directed"))
      directed = flag.mapped().text == "1" || lower_case(flag.mapped().text) == "true";
    values.erase("multigraph");
    store(values, graph_.graphs, graph_.graph());
    graph_.end_graph("", directed);
  }

  /// GML's ids are only numbers, and NetworkX keeps the names in the labels.
  static void name_by_labels(Dataset& data) {
    const Column* const labels = find_column(data.node_columns, "label");
    std::vector<std::string> names = labels == nullptr ? std::vector<std::string>() : as_ids(*labels);
    if (names.empty()) return;
    take_column(data.node_columns, std::string(labels->name));
    if (!data.node_ids.empty()) {
      CategoryBuilder ids;
      for (const std::string& id : data.node_ids) ids.add(id);
      data.node_columns.push_back(std::move(ids).finish("id", Role::kAttribute));
    }
    drop_plain_ids(data.node_ids = std::move(names));
  }

  static constexpr size_t kLongestPath = 1000;

  const TextFile& file_;
  const char* text_;
  size_t at_ = 0;
  const Notify& notify_;
  GraphBuilder graph_;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return GmlReader(file, notify).read(options);
}

/// In quotes, and in ASCII.
std::string gml_string(std::string_view text) {
  std::string ascii = "\"";
  for (const char32_t point : code_points(text)) {
    const bool plain = point >= ' ' && point <= '~' && point != '"' && point != '&';
    ascii += plain ? std::string(1, static_cast<char>(point)) : "&#" + std::to_string(point) + ";";
  }
  return ascii + '"';
}

void write_fields(TextOutput& out, const std::vector<Field>& fields, int64_t row, std::string_view indent) {
  for (const Field& field : fields) {
    std::string text = field.text(row);
    if (text.empty()) continue;
    if (field.type == Field::Type::kReal) {
      if (text.find('.') == text.npos) text.insert(std::min(text.find('e'), text.size()), ".0");
    } else if (field.type != Field::Type::kInteger) {
      text = gml_string(text);
    }
    out << indent << field.name << " " << text << "\n";
  }
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  const FieldSet written(
      data, {{"id", "label"}, {"source", "target", "key"}, {"directed", "multigraph", "node", "edge"}, true},
      destination.path, notify);
  TextOutput out(destination);
  out << "# " << written.layout << "\ngraph [\n  directed " << (data.directed ? "1\n" : "0\n");
  if (has_parallel_edges(data)) out << "  multigraph 1\n";
  write_fields(out, written.graph, 0, "  ");
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    out << "  node [\n    id " << node << "\n    label " << gml_string(written.id(node)) << "\n";
    write_fields(out, written.nodes, node, "    ");
    out << "  ]\n";
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << "  edge [\n    source " << data.src[e] << "\n    target " << data.dst[e] << "\n";
    write_fields(out, written.edges, e, "    ");
    out << "  ]\n";
  }
  (out << "]\n").commit();
}

/// Some line starts with "graph", and a bracket is next.
bool recognises(const Input& input) {
  const std::string_view head = input.text_head();
  for (size_t at = head.find("graph"); at != head.npos; at = head.find("graph", at + 1)) {
    const size_t before = at == 0 ? head.npos : head.find_last_not_of(" \t", at - 1);
    if ((before == head.npos || is_line_end(head[before])) && trimmed(head.substr(at + 5)).starts_with('['))
      return true;
  }
  return false;
}

}  // namespace

Format format() { return {"gml", recognises, read_text<parse>, {".gml"}, write}; }

}  // namespace napgnn::formats::gml
