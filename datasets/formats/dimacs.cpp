// The formats of the DIMACS challenges (colouring, cliques, shortest paths, flows, matching) and of PACE.

#include <algorithm>
#include <set>

#include "core/names.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::dimacs {
namespace {

char kind_of(const Lines& lines) { return static_cast<char>(lines.words()[0][0] | 0x20); }

/// Moves to the first line that is no comment, and says whether it is "p KIND NODES EDGES".
bool find_problem(Lines& lines) {
  while (lines.next()) {
    if (kind_of(lines) == 'c' || lines.words()[0][0] == '%' || lines.words()[0][0] == '#') continue;
    const std::vector<std::string_view>& words = lines.words();
    return kind_of(lines) == 'p' && words[0].size() == 1 && words.size() >= 4 && is_letter(words[1][0]) &&
           is_digit(words[2][0]) && is_digit(words[3][0]);
  }
  return false;
}

class DimacsReader {
 public:
  DimacsReader(const TextFile& file, const Notify& notify) : file_(file), notify_(notify), lines_(file) {}

  Dataset read(const ReadOptions& options) && {
    if (!find_problem(lines_)) lines_.fail_here("expected the line 'p KIND NODES EDGES'");
    problem_ = lower_case(lines_.words()[1]);
    nodes_ = lines_.integer(2);
    const int64_t declared = lines_.integer(3);
    check_declared_nodes(file_.place(), nodes_);
    data_.directed = problem_ == "sp" || problem_ == "max" || problem_ == "min" || problem_ == "asn";
    while (lines_.next()) read_line();
    // Colouring files disagree on whether the count is of lines or of pairs, listed twice or once.
    const int64_t found = data_.num_edges();
    const bool excusable =
        !data_.directed && (found == 2 * declared || (2 * found == declared && problem_ == "edge"));
    if (found != declared && (!excusable || found < kFewestExcused))
      fail(file_.place(), declared, " edges declared; ", found, " found");
    if (found != declared)
      notify_(concat(file_.place(), ": warning: ", declared, " edges declared and ", found,
                     " found, as when each is counted in both directions; check that the file is whole"));
    if (!strangers_.empty())
      notify_(file_.place() + ": left out: the lines that start with " +
              join({strangers_.begin(), strangers_.end()}));
    return finish(options);
  }

 private:
  int32_t node(size_t word) {
    const int64_t id = lines_.integer(word);
    if (id < 0 || id > nodes_) lines_.fail_here("node ", id, " is outside the ", nodes_, " declared");
    if (id == 0 && !zero_) zero_ = lines_.position();
    has_last_ = has_last_ || id == nodes_;
    return static_cast<int32_t>(id);
  }

  void set(Attributes& attributes, int64_t row, size_t first, const std::vector<const char*>& names) {
    for (size_t i = first; i < lines_.words().size(); ++i) {
      const bool word = is_letter(lines_.words()[i][0]) && &attributes == &node_values_;
      attributes.set(i - first < names.size() ? names[i - first] : concat("value_", i - first + 1), row,
                     Cell::kValue, word ? std::string(lines_.words()[i]) : number_text(lines_.real(i)));
    }
  }

  void read_line() {
    const char kind = kind_of(lines_);
    const bool bare = is_digit(lines_.words()[0][0]);
    if (kind == 'c' || kind == '%' || kind == '#') return;
    if (kind == 'p') lines_.fail_here("a second 'p' line");
    if (!bare && (lines_.words()[0].size() > 1 || !is_letter(kind)))
      lines_.fail_here("found ", excerpt(lines_.words()[0]), " where a line's letter was expected");
    if (bare || kind == 'e' || kind == 'a') {
      const size_t first = bare ? 0 : 1;
      data_.directed = data_.directed || kind == 'a';
      data_.src.push_back(node(first));
      data_.dst.push_back(node(first + 1));
      set(edge_values_, data_.num_edges() - 1, first + 2, problem_ == "min" ? kFlowNames : kWeightNames);
    } else if (kind == 'n') {
      const char* const name = problem_ == "max" ? "terminal" : problem_ == "min" ? "supply" : kWeightName;
      if (lines_.words().size() == 2) node_values_.set("source", node(1), Cell::kText, "true");
      set(node_values_, node(1), 2, {name});
    } else if (kind == 'v') {
      set(node_values_, node(1), 2, {"x", "y", "z"});
    } else {
      strangers_.emplace(1, kind);
    }
  }

  Dataset finish(const ReadOptions& options) {
    if (zero_ && has_last_)
      file_.fail_at(*zero_, "node 0 is outside the ", nodes_, " declared, which count from 1");
    const Attributes::Context context{file_.place(), options, notify_};
    data_.node_columns = std::move(node_values_).finish(nodes_ + 1, context);
    data_.edge_columns = std::move(edge_values_).finish(data_.num_edges(), context);
    if (zero_) {
      notify_(file_.place() + ": its nodes count from 0, where the format counts from 1");
    } else {
      data_.node_ids = ids_from_one(nodes_);
      for (int32_t& end : data_.src) --end;
      for (int32_t& end : data_.dst) --end;
    }
    std::vector<int64_t> rows(data_.node_columns.empty() ? 0 : nodes_);
    for (int64_t i = 0; i < std::ssize(rows); ++i) rows[i] = zero_ ? i : i + 1;
    for (Column& column : data_.node_columns) select_rows(column, rows);
    data_.node_offsets.push_back(nodes_);
    data_.edge_offsets.push_back(data_.num_edges());
    return std::move(data_);
  }

  // A small file that was cut short has a fair chance of being cut at just half.
  static constexpr int64_t kFewestExcused = 50;
  inline static const std::vector<const char*> kFlowNames = {"least", "capacity", kWeightName};
  inline static const std::vector<const char*> kWeightNames = {kWeightName};

  const TextFile& file_;
  const Notify& notify_;
  Lines lines_;
  std::string problem_;
  int64_t nodes_ = 0;
  std::optional<size_t> zero_;  ///< Where node 0 first occurs.
  bool has_last_ = false;
  Attributes node_values_{"node"}, edge_values_{"edge"};
  std::set<std::string> strangers_;
  Dataset data_;
};

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  return DimacsReader(file, notify).read(options);
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  DroppedFields dropped(data, destination.path);
  const Column* const weight = dropped.edge_value();
  const Column* node_weight = nullptr;
  for (const Column& column : data.node_columns) {
    if (!data.directed && column.name == kWeightName && !column.categorical && column.width == 1)
      node_weight = &column;
  }
  dropped.add_node_ids();
  dropped.add_columns({weight, node_weight});
  dropped.add_graphs();
  dropped.add_splits();
  dropped.report("DIMACS", "", notify);
  if (data.directed && weight == nullptr)
    notify(destination.path.string() + ": an arc needs a length, so each is given 1");
  TextOutput out(destination);
  out << (data.directed ? "p sp " : "p edge ") << data.num_nodes() << " " << data.num_edges() << "\n";
  for (int64_t node = 0; node_weight != nullptr && node < data.num_nodes(); ++node) {
    if (const std::string text = value_text(*node_weight, node); !text.empty())
      out << "n " << node + 1 << " " << text << "\n";
  }
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << (data.directed ? "a " : "e ") << data.src[e] + 1 << " " << data.dst[e] + 1;
    out << (weight != nullptr ? " " + value_text(*weight, e) : data.directed ? " 1" : "") << "\n";
  }
  out.commit();
}

bool recognises(const Input& input) {
  const TextFile head(input.text_head(), "");
  Lines lines(head);
  return find_problem(lines) && !ends_with_any_case(input.chosen(), ".edgelist");
}

}  // namespace

Format format() {
  return {"dimacs", recognises, read_text<parse>, {".dimacs", ".col", ".gr", ".clq", ".max", ".min"}, write};
}

}  // namespace napgnn::formats::dimacs
