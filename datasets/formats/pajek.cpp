// Pajek's .net files, and its .paj projects of one network.

#include <algorithm>

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::pajek {
namespace {

/// In the layout, where the weights only keep the place before other attributes.
constexpr const char* kUnweighted = "unweighted";

/// The lines that are no comments, as words that may be in quotes.
class QuotedLines {
 public:
  /// Pajek itself has no escapes. With `escapes`, a backslash is one, as napgnn writes it.
  QuotedLines(const TextFile& file, bool escapes) : file_(file), lines_(file), escapes_(escapes) {}

  bool next() {
    do {
      if (!lines_.next()) return false;
    } while (lines_.words()[0].starts_with('%'));
    const std::string_view last = lines_.words().back();
    words.clear();
    for (std::string_view rest(lines_.words()[0].data(), last.data() + last.size()); !rest.empty();
         rest = trimmed(rest))
      words.push_back(take_word(rest));
    return true;
  }

  size_t position() const { return lines_.position(); }

  std::vector<std::string> words;

 private:
  std::string take_word(std::string_view& rest) const {
    std::string word;
    size_t at = 0;
    bool inner = false;
    if (rest[0] != '"') word = rest.substr(0, at = std::min(rest.find_first_of(" \t"), rest.size()));
    for (bool open = rest[0] == '"'; open;) {
      if (++at >= rest.size()) file_.fail_at(position(), "a quoted name is not closed");
      const bool last = at + 1 == rest.size();
      if (rest[at] == '\\' && !last && escapes_) {
        word += rest[++at] == 'n' ? '\n' : rest[at] == 'r' ? '\r' : rest[at];
      } else if (rest[at] == '"' && (last || (is_blank(rest[at + 1]) && !inner))) {
        open = false, ++at;
      } else {
        // NetworkX does not escape the quotes within a name.
        if (rest[at] == '"') inner = !inner && (at == 1 || is_blank(rest[at - 1]));
        word += rest[at];
      }
    }
    rest.remove_prefix(at);
    return word;
  }

  const TextFile& file_;
  Lines lines_;
  bool escapes_;
};

class PajekReader {
 public:
  PajekReader(const TextFile& file, const Notify& notify)
      : file_(file),
        notify_(notify),
        layout_(file.text(), file.place()),
        lines_(file, layout_.present()),
        graph_(file, GraphBuilder::Nodes::kImplied) {}

  Dataset read(const ReadOptions& options) && {
    while (lines_.next()) lines_.words[0].starts_with('*') ? start_section() : read_row();
    end_section();
    if (!declared_) fail(file_.place(), "it has no line *Vertices");
    if (listed_ > 0 && listed_ < nodes_ && directions_.empty())
      fail(file_.place(), nodes_, " vertices declared; the file ends after ", listed_);
    graph_.end_graph(name_, graph_.settle_directions(directions_ == "a", notify_));
    Dataset data = std::move(graph_).finish({file_.place(), options, notify_});
    name_nodes(data);
    if (!placed_)
      std::erase_if(data.node_columns,
                    [](const Column& one) { return one.name == "graphics.x" || one.name == "graphics.y"; });
    if (layout_.says(kUnweighted)) take_column(data.edge_columns, kWeightName);
    return data;
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    file_.fail_at(lines_.position(), parts...);
  }

  int64_t whole_number(size_t word) const {
    const std::optional<double> value =
        word < lines_.words.size() ? parse_number(lines_.words[word]) : std::nullopt;
    if (!value || std::abs(*value) > INT32_MAX || *value != static_cast<int32_t>(*value))
      refuse("found ", word < lines_.words.size() ? excerpt(lines_.words[word]) : "the end of the line",
             "; expected a whole number");
    return static_cast<int64_t>(*value);
  }

  int32_t vertex(size_t word) const {
    const int64_t number = std::abs(whole_number(word));  // A sign marks the first of a list.
    if (number < 1 || number > nodes_)
      refuse("vertex ", number, " is outside the ", nodes_, " declared, which count from 1");
    return static_cast<int32_t>(number - 1);
  }

  void declare_vertices() {
    nodes_ = whole_number(1);
    check_declared_nodes(file_.place(), nodes_);
    first_mode_ = lines_.words.size() > 2 ? whole_number(2) : 0;
    if (first_mode_ < 0 || first_mode_ >= std::max<int64_t>(nodes_, 1)) first_mode_ = 0;
    for (int32_t node = 0; node < nodes_; ++node) {
      graph_.mention_node(node);
      if (first_mode_ > 0)
        graph_.nodes.set("mode", node, Cell::kString, node < first_mode_ ? "first" : "second");
    }
    labels_.resize(nodes_);
    declared_ = true;
  }

  void end_section() const {
    const int64_t expected = section_ == "*matrix"
                                 ? (first_mode_ > 0 ? first_mode_ * (nodes_ - first_mode_) : nodes_ * nodes_)
                             : section_ == "*vector" ? nodes_
                                                     : cells_;
    if (cells_ != expected)
      refuse("the section before has ", counted(cells_, "value"), "; expected ", expected);
  }

  void start_section() {
    const std::vector<std::string>& words = lines_.words;
    const std::string word = lower_case(words[0]);
    if (word == "*vertices" && (section_ == "*vector" || section_ == "*other") && cells_ == 0) return;
    end_section();
    cells_ = 0;
    section_ = word;
    title_.clear();
    for (size_t i = words.size() > 1 && words[1].starts_with(':') ? std::min<size_t>(2, words.size() - 1) : 1;
         i < words.size(); ++i)
      title_ += (title_.empty() ? "" : " ") + words[i];
    if (word == "*network" || word == "*vertices") {
      if (declared_) refuse("a second network; a file with one is read");
      return word == "*network" ? void(name_ = title_) : declare_vertices();
    }
    if (!declared_) refuse("found ", excerpt(words[0]), "; expected *Vertices");
    if (word == "*partition" || word == "*vector") {
      section_ = "*vector";
      title_ = title_.empty() ? word.substr(1) : title_.substr(0, title_.rfind('.'));
    } else if (word == "*arcs" || word == "*edges" || word == "*arcslist" || word == "*edgeslist" ||
               word == "*matrix") {
      if (words.size() < 2 || !words[1].starts_with(':')) title_.clear();  // Only a relation has a name.
      if (directions_.empty()) directions_ = word.starts_with("*e") ? "e" : "a";
    } else {
      notify_(concat(file_.place_of(lines_.position()), ": left out: the section ", excerpt(words[0])));
      section_ = "*other";
    }
  }

  /// Pajek's own keys, such as "ic Red", are for drawing.
  void read_pairs(Attributes& attributes, int64_t row, size_t first) const {
    static const std::set<std::string> kDrawing = {
        "ic", "bc", "bw", "lc", "la", "lr", "lphi", "phi", "fos", "font", "x_fact", "y_fact", "s_size", "w",
        "c",  "p",  "s",  "a",  "ap", "lp", "h1",   "h2",  "a1",  "a2",   "k1",     "k2",     "r",      "q"};
    const std::vector<std::string>& words = lines_.words;
    for (size_t i = first; i < words.size(); i += 2) {
      if (words[i].starts_with('[') || i + 1 == words.size()) {  // The times at which it exists.
        attributes.set(words[i].starts_with('[') ? "times" : "graphics.shape", row, Cell::kString, words[i]);
        --i;
      } else {
        const bool drawing = !layout_.present() && kDrawing.contains(words[i]);
        attributes.set(drawing                                 ? "graphics." + words[i]
                       : words[i] == "l" && !layout_.present() ? "label"
                                                               : words[i],
                       row, Cell::kValue, words[i + 1]);
      }
    }
  }

  void read_vertex() {
    const std::vector<std::string>& words = lines_.words;
    const int32_t node = vertex(0);
    if (labels_[node]) refuse("vertex ", node + 1, " is listed twice");
    labels_[node] = words.size() > 1 ? words[1] : "";
    ++listed_;
    size_t at = 2;
    for (; at < std::min<size_t>(words.size(), 5) && parse_number(words[at]); ++at) {
      graph_.nodes.set(concat("graphics.", "xyz"[at - 2]), node, Cell::kValue, words[at]);
      placed_ = placed_ || parse_number(words[at]) != 0;
    }
    static const std::set<std::string> kShapes = {"ellipse", "box",   "diamond", "triangle", "cross",
                                                  "empty",   "house", "man",     "woman"};
    if (at < words.size() && kShapes.contains(words[at])) {
      if (words[at] != "ellipse") graph_.nodes.set("graphics.shape", node, Cell::kString, words[at]);
      ++at;
    }
    read_pairs(graph_.nodes, node, at);
  }

  int64_t add_edge(int32_t from, int32_t to, bool directed) {
    const int64_t row = graph_.add_edge(from, to, lines_.position());
    graph_.add_direction(directed);
    if (!title_.empty()) graph_.edges.set("relation", row, Cell::kString, title_);
    return row;
  }

  void set_weight(int64_t row, std::string text) {
    std::replace(text.begin(), text.end(), ',', '.');
    if (!parse_number(text)) refuse("found ", excerpt(text), "; expected a number");
    graph_.edges.set(kWeightName, row, Cell::kValue, text);
  }

  void read_matrix_cells() {
    const int64_t columns = nodes_ - first_mode_;
    for (const std::string& word : lines_.words) {
      if (cells_ >= (first_mode_ > 0 ? first_mode_ : nodes_) * columns)
        refuse("the matrix has more values than its vertices need");
      const int64_t cell = cells_++;
      if (parse_number(word) != 0)
        set_weight(add_edge(static_cast<int32_t>(cell / columns),
                            static_cast<int32_t>(first_mode_ + cell % columns), true),
                   word);
    }
  }

  void read_row() {
    const std::vector<std::string>& words = lines_.words;
    const bool directed = section_.starts_with("*a");
    if (section_ == "*vertices") return read_vertex();
    if (section_ == "*matrix") return read_matrix_cells();
    if (section_ == "*other") return void(cells_ = 1);
    if (!declared_) refuse("found ", excerpt(words[0]), "; expected *Vertices");
    if (section_ == "*vector") {
      if (cells_ >= nodes_) refuse("a value past the ", nodes_, " vertices");
      return graph_.nodes.set(title_, cells_++, Cell::kValue, words[0]);
    }
    if (section_.ends_with("list")) {
      for (size_t i = 1; i < words.size(); ++i) add_edge(vertex(0), vertex(i), directed);
      return;
    }
    const size_t first = words[0].ends_with(':') ? 1 : 0;  // "2: 1 5" is an edge of relation 2.
    const int64_t row = add_edge(vertex(first), vertex(first + 1), directed);
    if (first > 0) graph_.edges.set("relation", row, Cell::kString, words[0].substr(0, words[0].size() - 1));
    const bool weighted =
        words.size() > first + 2 && !is_letter(words[first + 2][0]) && !words[first + 2].starts_with('[');
    if (weighted) set_weight(row, words[first + 2]);
    read_pairs(graph_.edges, row, first + (weighted ? 3 : 2));
  }

  /// The labels are the ids, unless some are empty or repeated.
  void name_nodes(Dataset& data) const {
    std::vector<std::string> labels;
    for (const std::optional<std::string>& label : labels_) labels.push_back(label.value_or(""));
    if (can_be_keys(labels)) return drop_plain_ids(data.node_ids = std::move(labels));
    data.node_ids = ids_from_one(nodes_);
    if (listed_ > 0 && find_column(data.node_columns, "name") == nullptr)
      data.node_columns.push_back(Column::of_text("name", Role::kAttribute, labels));
  }

  const TextFile& file_;
  const Notify& notify_;
  ColumnLayout layout_;
  QuotedLines lines_;
  GraphBuilder graph_;
  std::string name_, section_, title_;
  std::string directions_;  ///< "a" or "e", by the first section of arcs or edges.
  std::vector<std::optional<std::string>> labels_;
  int64_t nodes_ = 0, first_mode_ = 0, listed_ = 0, cells_ = 0;
  bool declared_ = false, placed_ = false;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return PajekReader(file, notify).read(options);
}

std::string in_quotes(std::string_view text) {
  std::string word = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || is_line_end(letter)) word += '\\';
    word += letter == '\n' ? 'n' : letter == '\r' ? 'r' : letter;
  }
  return word + '"';
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  DroppedFields dropped(data, destination.path);
  dropped.add_values_of_one_graph();
  dropped.report("Pajek", "", notify);
  // NetworkX keeps these names for what a vertex's line gives by position.
  const FieldSet written(data,
                         {.node_words = {"id", "x", "y", "shape"},
                          .edge_words = {"key"},
                          .plain_names = true,
                          .graph_fields = false},
                         destination.path, notify);
  std::vector<Field> of_edges = written.edges;
  const auto is_weight = [](const Field& one) {
    return one.name == kWeightName && !one.column->categorical && count_missing(*one.column) == 0;
  };
  const auto weight = std::find_if(written.edges.begin(), written.edges.end(), is_weight);
  std::erase_if(of_edges, is_weight);
  const bool has_name = std::any_of(written.edges.begin(), written.edges.end(),
                                    [](const Field& one) { return one.name == kWeightName; });
  TextOutput out(destination);
  const auto write_pairs = [&out](const std::vector<Field>& fields, int64_t row) {
    for (const Field& field : fields) {
      const std::string text = field.text(row);
      if (!text.empty())
        out << " " << field.name << " " << (field.type == Field::Type::kText ? in_quotes(text) : text);
    }
    out << "\n";
  };
  out << "% " << written.layout << (has_name ? "" : concat(" ", kUnweighted)) << "\n*Vertices "
      << data.num_nodes() << "\n";
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    out << node + 1 << " " << in_quotes(written.id(node)) << (written.nodes.empty() ? "" : " 0 0 ellipse");
    write_pairs(written.nodes, node);
  }
  out << (data.directed ? "*Arcs\n" : "*Edges\n");
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << data.src[e] + 1 << " " << data.dst[e] + 1
        << (weight != written.edges.end() ? " " + weight->text(e)
            : of_edges.empty()            ? ""
                                          : " 1");
    write_pairs(of_edges, e);
  }
  out.commit();
}

bool recognises(const Input& input) {
  const TextFile head(input.text_head(), "");
  for (Lines lines(head); lines.next();) {
    const std::string word = lower_case(lines.words()[0]);
    if (!word.starts_with('%')) return word == "*vertices" || word == "*network";
  }
  return input.text_head().starts_with("% napgnn-layout-");  // It may be longer than the head.
}

}  // namespace

Format format() { return {"pajek", recognises, read_text<parse>, {".net", ".pajek", ".paj"}, write, true}; }

}  // namespace napgnn::formats::pajek
