// Graphviz's DOT language.

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_set>
#include <utility>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/io/array.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::dot {
namespace {

/// In a layout: every backslash in the file is written twice.
constexpr const char* kDoubled = "doubled";

class Lexer {
 public:
  enum class Kind { kEnd, kWord, kString, kArrow, kMark };

  /// `text` is followed by a zero byte.
  Lexer(const TextFile& file, bool doubled) : file_(file), text_(file.text().data()), doubled_(doubled) {
    advance();
  }

  bool at(char mark) const { return kind == Kind::kMark && text[0] == mark; }
  bool at(std::string_view keyword) const {
    return kind == Kind::kWord && text.size() == keyword.size() && lower_case(text) == keyword;
  }
  bool at_id() const { return kind == Kind::kWord || kind == Kind::kString; }

  template <class Token>
  bool take(Token token) {
    if (!at(token)) return false;
    advance();
    return true;
  }

  std::string take_id(const char* what) {
    if (!at_id()) refuse(what);
    std::string id = std::move(text);
    advance();
    return id;
  }

  [[noreturn]] void refuse(const char* expected) const {
    file_.fail_at(position, kind == Kind::kEnd ? "the file ends" : "found " + excerpt(text), " where ",
                  expected, " was expected");
  }

  void advance() {
    skip_space();
    position = at_;
    text.clear();
    const char* const here = text_ + at_;
    const auto in_word = [](char letter) {
      return is_letter(letter) || is_digit(letter) || letter == '_' || (letter & 0x80) != 0;
    };
    if (*here == '"' || *here == '<') {
      kind = Kind::kString;
      for (*here == '"' ? take_string() : take_markup(); skip_space(), text_[at_] == '+'; take_string()) {
        ++at_;
        skip_space();
        if (text_[at_] != '"') file_.fail_at(at_, "a quoted string must follow +");
      }
      return;
    }
    if (*here == '\0') {
      kind = Kind::kEnd;
    } else if (here[0] == '-' && (here[1] == '-' || here[1] == '>')) {
      kind = Kind::kArrow;
      at_ += 2;
    } else if (in_word(*here) || *here == '-' || *here == '.') {
      kind = Kind::kWord;
      const bool numeral = !is_letter(*here);
      const auto in_exponent = [&] {
        return (text_[at_] == '-' || text_[at_] == '+') && (text_[at_ - 1] | 0x20) == 'e' &&
               is_digit(text_[at_ + 1]);
      };
      for (++at_; in_word(text_[at_]) || (numeral && (text_[at_] == '.' || in_exponent()));) ++at_;
    } else {
      kind = Kind::kMark;
      ++at_;
    }
    text.assign(here, text_ + at_);
  }

  Kind kind = Kind::kEnd;
  std::string text;
  size_t position = 0;

 private:
  void skip_space() {
    for (;;) {
      at_ += std::strspn(text_ + at_, " \t\r\n\f");
      const char* const here = text_ + at_;
      if (here[0] == '#' || (here[0] == '/' && here[1] == '/')) {
        at_ += std::strcspn(here, "\r\n");
      } else if (here[0] == '/' && here[1] == '*') {
        const size_t end = file_.text().find("*/", at_ + 2);
        if (end == std::string::npos) file_.fail_at(at_, "the file ends inside a comment");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  /// Only a quote and a line end are escaped. Any other backslash stays.
  void take_string() {
    for (++at_; text_[at_] != '"'; ++at_) {
      if (text_[at_] == '\0') file_.fail_at(position, "the file ends inside a quoted string");
      const char next = text_[at_] == '\\' ? text_[at_ + 1] : '\0';
      if (next == '"' || next == '\\') {
        text += next == '"' ? "\"" : doubled_ ? "\\" : "\\\\";
        ++at_;
      } else if (next == '\n' || (next == '\r' && text_[at_ + 2] == '\n')) {
        at_ += next == '\n' ? 1 : 2;
      } else {
        text += text_[at_];
      }
    }
    ++at_;
  }

  void take_markup() {
    for (int64_t depth = 1; (depth += text_[++at_] == '<' ? 1 : text_[at_] == '>' ? -1 : 0) > 0;) {
      if (text_[at_] == '\0') file_.fail_at(position, "the file ends inside an HTML string");
      text += text_[at_];
    }
    ++at_;
  }

  const TextFile& file_;
  const char* text_;
  bool doubled_;
  size_t at_ = 0;
};

class DotReader {
 public:
  DotReader(const TextFile& file, const Notify& notify)
      : file_(file),
        notify_(notify),
        lexer_(file, ColumnLayout(file.text(), file.place()).says(kDoubled)),
        graph_(file, GraphBuilder::Nodes::kImplied),
        budget_(memory_limit() / kBytesForAValue) {}

  Dataset read(const ReadOptions& options) && {
    do {
      read_graph();
      lexer_.take(';');
    } while (lexer_.kind != Lexer::Kind::kEnd);
    if (grouped_)
      notify_(file_.place() +
              ": left out: the names and attributes of subgraphs; their nodes and edges are read");
    return std::move(graph_).finish({file_.place(), options, notify_});
  }

 private:
  using Key = NodeIndex::Key;
  using Values = std::vector<std::pair<std::string, std::string>>;

  struct Scope {
    Values node_defaults, edge_defaults;
    std::vector<Key> members;                     ///< In order, and perhaps repeated.
    Values own_node_defaults, own_edge_defaults;  ///< Those that it did not inherit.
  };

  /// One end of an edge statement: a node, a list of nodes or a subgraph.
  struct End {
    std::vector<Key> nodes;
    std::string port;
    bool subgraph = false;
  };

  /// Defaults and {a b c} -> {d e f} let a short file stand for a huge graph.
  void spend(size_t work) {
    budget_ -= static_cast<int64_t>(work);
    if (budget_ < 0)
      file_.fail_at(lexer_.position,
                    "its groups and defaults expand to more than fits in half of this machine's memory, "
                    "which is the limit");
  }

  void store(const Values& values, Attributes& attributes, int64_t row) {
    for (const auto& [name, text] : values) {
      spend(1 + text.size() / 8);
      attributes.set(name, row, Cell::kValue, text);
    }
  }

  Values read_lists() {
    Values values;
    while (lexer_.take('[')) {
      while (!lexer_.take(']')) {
        std::string name = lexer_.take_id("an attribute or ]");
        values.emplace_back(std::move(name), lexer_.take('=') ? lexer_.take_id("a value") : "true");
        if (!lexer_.take(',')) lexer_.take(';');
      }
    }
    return values;
  }

  void set_defaults(Values& defaults, const Values& newer) {
    for (const auto& entry : newer) {
      spend(defaults.size());
      std::erase_if(defaults, [&entry](const auto& old) { return old.first == entry.first; });
      defaults.push_back(entry);
    }
  }

  void set_graph_values(const Values& values, int depth) {
    if (depth == 0) return store(values, graph_.graphs, graph_.graph());
    grouped_ = true;
  }

  Key mention(const std::string& id, Scope& scope, int depth) {
    const Key key = graph_.index().key(id);
    const bool known = graph_.index().find(key) != NodeIndex::kUndeclared;
    if (!known) store(scope.node_defaults, graph_.nodes, graph_.mention_node(key));
    if (depth > 0) scope.members.push_back(key);
    return key;
  }

  End read_nodes(std::string id, Scope& scope, int depth) {
    for (End end;; id = lexer_.take_id("a node")) {
      end.nodes.push_back(mention(id, scope, depth));
      while (lexer_.take(':')) end.port += (end.port.empty() ? "" : ":") + lexer_.take_id("a port");
      if (!lexer_.take(',')) return end;
    }
  }

  End read_subgraph(Scope& outer, int depth) {
    if (depth >= kDeepestNesting)
      file_.fail_at(lexer_.position, "subgraphs nest more than ", kDeepestNesting,
                    " deep, which is the limit");
    const std::string name = lexer_.take("subgraph") && lexer_.at_id() ? lexer_.take_id("") : "";
    grouped_ = grouped_ || !name.empty();
    // A subgraph that is opened again has its earlier nodes and its own defaults too.
    Scope scope = named_[name];
    set_defaults(scope.node_defaults = outer.node_defaults, scope.own_node_defaults);
    set_defaults(scope.edge_defaults = outer.edge_defaults, scope.own_edge_defaults);
    if (name.empty() || lexer_.at('{')) read_block(scope, depth + 1);
    spend(scope.members.size() + scope.node_defaults.size() + scope.edge_defaults.size());
    std::unordered_set<Key> seen;
    std::erase_if(scope.members, [&seen](Key key) { return !seen.insert(key).second; });
    if (!name.empty()) named_[name] = scope;
    if (depth > 0) outer.members.insert(outer.members.end(), scope.members.begin(), scope.members.end());
    return {std::move(scope.members), "", true};
  }

  bool at_subgraph() const { return lexer_.at('{') || lexer_.at("subgraph"); }

  void join(const End& tail, const End& head, const Values& defaults, const Values& values) {
    spend(tail.nodes.size() * head.nodes.size());
    for (const Key src : tail.nodes) {
      for (const Key dst : head.nodes) {
        const auto pair = directed_ || src < dst ? std::pair(src, dst) : std::pair(dst, src);
        const auto earlier = strict_edges_.find(pair);
        const int64_t row = earlier != strict_edges_.end() ? earlier->second : graph_.add_edge(src, dst, 0);
        if (earlier == strict_edges_.end()) store(defaults, graph_.edges, row);
        if (strict_) strict_edges_.emplace(pair, row);
        if (!tail.port.empty()) store({{"tailport", tail.port}}, graph_.edges, row);
        if (!head.port.empty()) store({{"headport", head.port}}, graph_.edges, row);
        store(values, graph_.edges, row);
      }
    }
  }

  void read_statement(Scope& scope, int depth) {
    if (const bool of_nodes = lexer_.take("node"); of_nodes || lexer_.take("edge")) {
      const Values values = read_lists();
      set_defaults(of_nodes ? scope.own_node_defaults : scope.own_edge_defaults, values);
      return set_defaults(of_nodes ? scope.node_defaults : scope.edge_defaults, values);
    }
    if (lexer_.take("graph")) return set_graph_values(read_lists(), depth);
    std::vector<End> ends;
    if (at_subgraph()) {
      ends.push_back(read_subgraph(scope, depth));
    } else {
      std::string id = lexer_.take_id("a statement or }");
      if (lexer_.take('=')) return set_graph_values({{id, lexer_.take_id("a value")}}, depth);
      ends.push_back(read_nodes(std::move(id), scope, depth));
    }
    while (lexer_.kind == Lexer::Kind::kArrow) {
      if ((lexer_.text == "->") != directed_)
        lexer_.refuse(directed_ ? "->, in a digraph," : "--, in an undirected graph,");
      lexer_.advance();
      ends.push_back(at_subgraph() ? read_subgraph(scope, depth)
                                   : read_nodes(lexer_.take_id("a node"), scope, depth));
    }
    const Values values = read_lists();
    for (size_t i = 1; i < ends.size(); ++i) join(ends[i - 1], ends[i], scope.edge_defaults, values);
    if (ends.size() > 1 || ends[0].subgraph) return;
    for (const Key key : ends[0].nodes) store(values, graph_.nodes, graph_.mention_node(key));
  }

  void read_block(Scope& scope, int depth) {
    if (!lexer_.take('{')) lexer_.refuse("{");
    while (!lexer_.take('}')) {
      if (!lexer_.take(';')) read_statement(scope, depth);
    }
  }

  void read_graph() {
    strict_ = lexer_.take("strict");
    directed_ = lexer_.take("digraph");
    if (!directed_ && !lexer_.take("graph")) lexer_.refuse("graph or digraph");
    const std::string name = lexer_.at_id() ? lexer_.take_id("") : "";
    Scope scope;
    read_block(scope, 0);
    graph_.end_graph(name, directed_);
    named_.clear();
    strict_edges_.clear();
  }

  const TextFile& file_;
  const Notify& notify_;
  Lexer lexer_;
  GraphBuilder graph_;
  int64_t budget_;
  bool strict_ = false, directed_ = false, grouped_ = false;
  std::map<std::string, Scope> named_;
  std::map<std::pair<Key, Key>, int64_t> strict_edges_;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return DotReader(file, notify).read(options);
}

/// DOT has no way to write an odd run of backslashes before a quote, a line end or the end.
bool needs_doubling(std::string_view text) {
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\', at + 2)) {
    if (at + 1 == text.size() || text[at + 1] == '"' || is_line_end(text[at + 1])) return true;
  }
  return false;
}

bool needs_doubling(const Dataset& data, const FieldSet& written) {
  const auto any = [](const std::vector<std::string>& texts) {
    return std::any_of(texts.begin(), texts.end(),
                       [](const std::string& text) { return needs_doubling(text); });
  };
  for (const std::vector<Field>* fields : {&written.nodes, &written.edges, &written.graph}) {
    for (const Field& field : *fields) {
      if (needs_doubling(field.name) || any(field.column->categories)) return true;
    }
  }
  return any(data.node_ids) || any(data.graph_ids);
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  const FieldSet written(data, {.edge_words = {"key"}, .names_graph = true}, destination.path, notify);
  const bool doubled = needs_doubling(data, written);
  if (doubled)
    notify(destination.path.string() +
           ": DOT cannot end a string with a backslash, so every backslash is written twice");
  const auto string = [doubled](std::string_view text) {
    std::string dot = "\"";
    for (const char letter : text)
      dot.append(letter == '"' || (doubled && letter == '\\') ? 1 : 0, '\\') += letter;
    return dot + '"';
  };
  TextOutput out(destination);
  const auto end_statement = [&](const std::vector<Field>& fields, int64_t row) {
    bool any = false;
    for (const Field& field : fields) {
      const std::string text = field.text(row);
      if (!text.empty())
        out << (std::exchange(any, true) ? ", " : " [") << string(field.name) << "=" << string(text);
    }
    out << (any ? "];\n" : &fields == &written.graph ? " [];\n" : ";\n");
  };
  out << "// " << written.layout << (doubled ? concat(" ", kDoubled) : "")
      << (data.directed ? "\ndigraph " : "\ngraph ")
      << (written.graph_name.empty() ? "" : string(written.graph_name) + " ") << "{\n";
  if (!written.graph.empty()) {
    out << "  graph";
    end_statement(written.graph, 0);
  }
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    out << "  " << string(written.id(node));
    end_statement(written.nodes, node);
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << "  " << string(written.id(data.src[e])) << (data.directed ? " -> " : " -- ")
        << string(written.id(data.dst[e]));
    end_statement(written.edges, e);
  }
  (out << "}\n").commit();
}

bool recognises(const Input& input) {
  try {
    const TextFile head(input.text_head(), "");
    Lexer lexer(head, false);
    lexer.take("strict");
    if (!lexer.take("graph") && !lexer.take("digraph")) return false;
    if (lexer.at_id()) lexer.advance();
    return lexer.at('{');
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Format format() { return {"dot", recognises, read_text<parse>, {".dot", ".gv"}, write}; }

}  // namespace napgnn::formats::dot
