// Matrix Market. The entry in row i and column j is an edge from node i to node j.

#include <algorithm>
#include <map>
#include <tuple>

#include "datasets/formats/format.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"
#include "datasets/transforms/edge_counts.hpp"

namespace napgnn::formats::mtx {
namespace {

struct Banner {
  bool dense = false;
  std::string field = "pattern", symmetry = "general";
};

bool has_banner(std::string_view text) {
  const std::string start = lower_case(trimmed(text.substr(0, 100)));
  const size_t word = start.find_first_not_of("% ");
  return start.starts_with('%') && word != start.npos && start.compare(word, 12, "matrixmarket") == 0;
}

Banner read_banner(const Lines& lines) {
  Banner banner;
  for (const std::string_view given : lines.words()) {
    const std::string word = lower_case(given);
    if (word == "array") {
      banner.dense = true;
    } else if (word == "real" || word == "double" || word == "integer" || word == "unsigned-integer" ||
               word == "complex" || word == "pattern") {
      banner.field = word;
    } else if (word == "general" || word == "symmetric" || word == "skew-symmetric" || word == "hermitian") {
      banner.symmetry = word;
    } else if (word != "matrix" && word != "coordinate" && word[0] != '%' && word != "matrixmarket") {
      lines.fail_here("the banner has the unknown word ", excerpt(given));
    }
  }
  if (banner.dense && banner.field == "pattern") lines.fail_here("an array cannot be a pattern");
  return banner;
}

bool next_data(Lines& lines) {
  while (lines.next()) {
    if (!lines.words()[0].starts_with('%')) return true;
  }
  return false;
}

/// Whether the first line gives the sizes of the square matrix that follows.
bool starts_with_sizes(const TextFile& file) {
  Lines lines(file);
  if (!next_data(lines) || lines.words().size() != 3 || lines.words()[0] != lines.words()[1]) return false;
  int64_t left = plain_integer(lines.words()[2]).value_or(-1);
  while (left >= 0 && next_data(lines)) --left;
  return left == 0;
}

class MatrixReader {
 public:
  MatrixReader(const TextFile& file, const Notify& notify) : file_(file), notify_(notify), lines_(file) {}

  Dataset read() && {
    if (has_banner(file_.text()) && lines_.next()) banner_ = read_banner(lines_);
    read_sizes();
    int64_t found = 0;
    for (; next_data(lines_); ++found) {
      if (found == entries_) lines_.fail_here("an entry past the ", entries_, " declared");
      banner_.dense ? read_dense_entry() : read_entry();
    }
    if (found != entries_) fail(file_.place(), entries_, " entries declared; ", found, " found");
    check_declared_nodes(file_.place(), rows_ == columns_ ? rows_ : rows_ + columns_);
    data_.node_ids = ids_from_one(rows_, rows_ == columns_ ? "" : "row");
    if (rows_ != columns_) {
      notify_(file_.place() + ": the matrix is not square, so its rows and its columns are separate nodes");
      for (std::string& id : ids_from_one(columns_, "column")) data_.node_ids.push_back(std::move(id));
    }
    data_.node_offsets.push_back(std::ssize(data_.node_ids));
    data_.edge_offsets.push_back(data_.num_edges());
    data_.directed = banner_.symmetry != "symmetric";
    if (!reals_.empty())
      data_.edge_columns.push_back(Column::of_doubles(kWeightName, Role::kWeight, 1, std::move(reals_)));
    if (!imaginaries_.empty())
      data_.edge_columns.push_back(
          Column::of_doubles("imaginary", Role::kFeature, 1, std::move(imaginaries_)));
    return std::move(data_);
  }

 private:
  bool skew() const { return banner_.symmetry == "skew-symmetric"; }

  /// Some collections put it behind a comment mark, so that other programs read the rest as an edge list.
  bool find_sizes() {
    Lines ahead = lines_;
    std::optional<Lines> commented;
    while (ahead.next() && ahead.words()[0].starts_with('%')) commented.emplace(ahead).drop_comment_mark();
    if (banner_.dense || !commented || commented->words().size() != 3 ||
        !plain_integer(commented->words()[0]) || !plain_integer(commented->words()[1]))
      return next_data(lines_);
    int64_t left = plain_integer(commented->words()[2]).value_or(-1);
    for (bool more = !ahead.words().empty(); more && left >= 0; more = next_data(ahead)) --left;
    if (left != 0) return next_data(lines_);
    while (lines_.next() && lines_.position() < commented->position()) continue;
    lines_.drop_comment_mark();
    return true;
  }

  void read_sizes() {
    if (!find_sizes()) fail(file_.place(), "the file ends before the line of sizes");
    if (!banner_.dense && lines_.words().size() == 2)
      lines_.fail_here("the line of sizes, 'ROWS COLUMNS ENTRIES', is missing");
    rows_ = lines_.integer(0);
    columns_ = lines_.integer(1);
    if (std::min(rows_, columns_) < 0 || std::max(rows_, columns_) >= INT32_MAX / 2)
      lines_.fail_here("the size ", rows_, " by ", columns_, " is outside the limit of 0 to 2^30");
    if (banner_.symmetry != "general" && rows_ != columns_)
      lines_.fail_here("a ", banner_.symmetry, " matrix must be square");
    entries_ = !banner_.dense                  ? lines_.integer(2)
               : banner_.symmetry == "general" ? rows_ * columns_
                                               : rows_ * (rows_ + (skew() ? -1 : 1)) / 2;
    next_row_ = skew() ? 1 : 0;
  }

  void add(int64_t row, int64_t column, size_t first_value) {
    const size_t values = lines_.words().size() - first_value;
    // Collections of graphs have weights under "pattern", and none under "real", so the first entry decides.
    if (!values_) values_ = banner_.field == "complex" ? 2 : std::min<size_t>(values, 1);
    if (values != *values_)
      lines_.fail_here(lines_.words().size(), " values where ", first_value + *values_, " were expected");
    const double real = values > 0 ? lines_.real(first_value) : 1;
    const double imaginary = values > 1 ? lines_.real(first_value + 1) : 0;
    if (banner_.dense && real == 0 && imaginary == 0) return;
    const auto push = [&](int64_t src, int64_t dst, double real_sign, double imaginary_sign) {
      data_.src.push_back(static_cast<int32_t>(src));
      data_.dst.push_back(static_cast<int32_t>(dst));
      if (values > 0) reals_.push_back(real * real_sign);
      if (values > 1) imaginaries_.push_back(imaginary * imaginary_sign);
    };
    push(row, rows_ == columns_ ? column : rows_ + column, 1, 1);
    if (row != column && (skew() || banner_.symmetry == "hermitian")) push(column, row, skew() ? -1 : 1, -1);
  }

  void read_entry() {
    const int64_t row = lines_.integer(0);
    const int64_t column = lines_.integer(1);
    if (row < 1 || row > rows_ || column < 1 || column > columns_)
      lines_.fail_here("the entry (", row, ", ", column, ") is outside the ", rows_, " by ", columns_,
                       " declared");
    add(row - 1, column - 1, 2);
  }

  /// Column by column, and of a symmetric matrix only the lower triangle.
  void read_dense_entry() {
    add(next_row_, next_column_, 0);
    if (++next_row_ < rows_) return;
    ++next_column_;
    next_row_ = banner_.symmetry == "general" ? 0 : next_column_ + (skew() ? 1 : 0);
  }

  const TextFile& file_;
  const Notify& notify_;
  Lines lines_;
  Banner banner_;
  int64_t rows_ = 0, columns_ = 0, entries_ = 0, next_row_ = 0, next_column_ = 0;
  std::optional<size_t> values_;
  Dataset data_;
  std::vector<double> reals_, imaginaries_;
};

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  const TextFile file = open_text(input);
  if (has_banner(file.text()) || starts_with_sizes(file)) return MatrixReader(file, notify).read();
  if (!options.format.empty()) file.fail_at(0, "it has no %%MatrixMarket banner");
  Dataset data = read_edge_table(file, false, options, notify);
  notify(file.place() + ": it has no %%MatrixMarket banner, and is read as an edge list");
  guess_roles(data.edge_columns, true, file.place(), notify);
  return data;
}

/// The edges to write. A symmetric matrix holds an edge and its stored reverse as one entry.
std::vector<int64_t> entries_of(const Dataset& data, const Column* weight) {
  const EdgeCounts counts = data.directed ? EdgeCounts() : count_edges(data);
  std::map<std::tuple<int32_t, int32_t, double>, int64_t> unmatched;
  std::vector<int64_t> entries;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (counts.one_way == 0 && counts.simple > 0 && data.src[e] != data.dst[e]) {
      const double value = weight == nullptr ? 1 : weight->exact(e);
      const auto reverse = unmatched.find({data.dst[e], data.src[e], value});
      if (reverse != unmatched.end()) {
        if (--reverse->second == 0) unmatched.erase(reverse);
        continue;
      }
      ++unmatched[{data.src[e], data.dst[e], value}];
    }
    entries.push_back(e);
  }
  return entries;
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  DroppedFields dropped(data, destination.path);
  const Column* const weight = dropped.edge_value();
  dropped.add_node_ids();
  dropped.add_columns({weight});
  dropped.add_graphs();
  dropped.add_splits();
  dropped.report("Matrix Market", "", notify);
  const std::vector<int64_t> entries = entries_of(data, weight);
  const bool merged = std::ssize(entries) < data.num_edges();
  if (merged)
    notify(destination.path.string() +
           ": each edge is listed in both directions, which the symmetric matrix holds once");
  if (merged ? count_edges(data).repeats > 0 : has_parallel_edges(data))
    notify(destination.path.string() + ": parallel edges are repeated entries, which other programs add up");
  TextOutput out(destination);
  out << "%%MatrixMarket matrix coordinate " << (weight != nullptr ? "real " : "pattern ")
      << (data.directed ? "general\n" : "symmetric\n") << data.num_nodes() << " " << data.num_nodes() << " "
      << std::ssize(entries) << "\n";
  for (const int64_t e : entries) {
    const bool swap = !data.directed && data.src[e] < data.dst[e];
    out << (swap ? data.dst : data.src)[e] + 1 << " " << (swap ? data.src : data.dst)[e] + 1;
    if (weight != nullptr) out << " " << value_text(*weight, e);
    out << "\n";
  }
  out.commit();
}

bool recognises(const Input& input) { return has_banner(input.text_head()); }

}  // namespace

Format format() { return {"mtx", recognises, read, {".mtx", ".mm"}, write}; }

}  // namespace napgnn::formats::mtx
