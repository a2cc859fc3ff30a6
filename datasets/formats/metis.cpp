// The graph files of METIS and Chaco: "NODES EDGES [FORMAT [WEIGHTS]]", and then line i lists the neighbours
// of node i.

#include <algorithm>

#include "datasets/formats/common/matrix_graph.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/array.hpp"

namespace napgnn::formats::metis {
namespace {

class MetisReader {
 public:
  explicit MetisReader(const TextFile& file) : file_(file), lines_(file) {
    if (!next_line()) fail(file.place(), "the file is empty, but for blank lines and comments");
    const size_t words = lines_.words().size();
    nodes_ = lines_.integer(0);
    edges_ = lines_.integer(1);
    const int64_t code = words > 2 ? lines_.integer(2) : 0;
    if (words > 4 || nodes_ < 1 || edges_ < 0 || code < 0 || code > 111 || code % 10 > 1 ||
        code / 10 % 10 > 1)
      lines_.fail_here("expected the line 'NODES EDGES [FORMAT [WEIGHTS]]' of a METIS file");
    sized_ = code >= 100;
    node_weights_ = code / 10 % 10 == 0 ? 0 : words > 3 ? lines_.integer(3) : 1;
    weighted_ = code % 10 == 1;
    if (node_weights_ < 0 || node_weights_ > std::ssize(file.text()))
      lines_.fail_here("the number of weights is impossible");
  }

  /// An empty line is a node with no neighbours.
  void read_rows() {
    for (size_t before = lines_.position();; before = lines_.position()) {
      const int64_t comments = comments_;
      if (!next_line()) return;
      const int64_t empty = file_.count_line_ends(before, lines_.position()) - 1 - (comments_ - comments);
      rows_ += sized_ || node_weights_ > 0 ? 0 : empty;
      read_row();
      ++rows_;
    }
  }

  /// Whether, among the rows so far, there are edges, and each is listed from both ends.
  bool is_symmetric_so_far() const {
    std::vector<MatrixEntry> within = entries_;
    std::erase_if(within, [this](const MatrixEntry& one) { return one.column >= rows_; });
    return !within.empty() && !graph_of_matrix(std::move(within), rows_).directed;
  }

  Dataset finish() && {
    if (std::ssize(entries_) / 2 != edges_)
      fail(file_.place(), edges_, " edges declared; ", entries_.size() / 2, " found");
    if (rows_ < nodes_ && (sized_ || node_weights_ > 0))
      fail(file_.place(), nodes_, " nodes declared; ", rows_, " found");
    check_declared_nodes(file_.place(), nodes_);
    Dataset data = graph_of_matrix(std::move(entries_), nodes_);
    if (data.directed)
      fail(file_.place(),
           "some edge is not listed from both of its ends with the same weight, as METIS requires");
    data.node_ids = ids_from_one(nodes_);
    if (sized_) data.node_columns.push_back(Column::of_doubles("size", Role::kFeature, 1, std::move(sizes_)));
    if (node_weights_ > 0)
      data.node_columns.push_back(
          Column::of_doubles(kWeightName, Role::kFeature, node_weights_, std::move(weights_)));
    return data;
  }

 private:
  bool next_line() {
    for (; lines_.next(); ++comments_) {
      if (!lines_.words()[0].starts_with('%')) return true;
    }
    return false;
  }

  void read_row() {
    if (rows_ >= nodes_) lines_.fail_here("a line past the ", nodes_, " nodes declared");
    size_t word = 0;
    if (sized_) sizes_.push_back(lines_.real(word++));
    for (int64_t i = 0; i < node_weights_; ++i) weights_.push_back(lines_.real(word++));
    for (; word < lines_.words().size(); word += weighted_ ? 2 : 1) {
      const int64_t other = lines_.integer(word);
      if (other < 1 || other > std::min<int64_t>(nodes_, INT32_MAX))
        lines_.fail_here("node ", other, " is outside the ", nodes_, " declared, which count from 1");
      if (other == rows_ + 1) lines_.fail_here("node ", other, " lists itself, which METIS does not allow");
      entries_.push_back({static_cast<int32_t>(rows_), static_cast<int32_t>(other - 1),
                          weighted_ ? lines_.real(word + 1) : 1});
    }
  }

  const TextFile& file_;
  Lines lines_;
  int64_t nodes_ = 0, edges_ = 0, node_weights_ = 0, rows_ = 0, comments_ = 0;
  bool sized_ = false, weighted_ = false;
  std::vector<MatrixEntry> entries_;
  std::vector<double> sizes_, weights_;
};

Dataset read(const Input& input, const ReadOptions& /*options*/, const Notify& /*notify*/) {
  const TextFile file = open_text(input);
  MetisReader reader(file);
  reader.read_rows();
  return std::move(reader).finish();
}

/// An edge list has lines of one length.
bool is_ragged(const TextFile& file) {
  std::set<size_t> lengths;
  for (Lines lines(file); lines.next();) {
    if (!is_digit(lines.words()[0][0]) && !lines.words()[0].starts_with('%')) return false;
    if (is_digit(lines.words()[0][0])) lengths.insert(lines.words().size());
  }
  return lengths.size() > 2 || (!lengths.empty() && *lengths.begin() == 1);
}

/// Lists that mirror each other so are no accident, whatever the file's name.
bool recognises(const Input& input) {
  if (ends_with_any_case(input.chosen(), ".metis")) return true;
  const std::string& text = input.text_head();
  const bool whole = input.head().size() < Input::kHeadBytes;
  const TextFile head(whole ? text : text.substr(0, text.find_last_of("\r\n") + 1), "");
  if (ends_with_any_case(input.chosen(), ".graph") && is_ragged(head)) return true;
  try {
    MetisReader reader(head);
    reader.read_rows();
    return reader.is_symmetric_so_far() && (!whole || std::move(reader).finish().num_edges() > 1);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Format format() { return {"metis", recognises, read, {".metis", ".graph"}, nullptr, true}; }

}  // namespace napgnn::formats::metis
