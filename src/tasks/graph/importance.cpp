#include "tasks/graph/importance.hpp"

#include <algorithm>
#include <numeric>

#include "core/notes.hpp"
#include "core/random.hpp"
#include "datasets/graph/columns.hpp"
#include "models/graph/inference.hpp"

namespace napgnn {
namespace {

/// A wider column is an embedding or a bag of words, whose numbers mean little alone.
constexpr int64_t kMostPiecesOfColumn = 32;

/// A random order of the rows from `first` to `end` for which moves(row) holds.
template <class Moves>
void shuffle_rows(std::vector<int64_t>& from, int64_t first, int64_t end, Random& random,
                  const Moves& moves) {
  std::vector<int64_t> rows;
  for (int64_t row = first; row < end; ++row) {
    if (moves(row)) rows.push_back(row);
  }
  random.shuffle(rows);
  for (int64_t row = first; row < end; ++row) {
    if (!moves(row)) continue;
    from[row] = rows.back();
    rows.pop_back();
  }
}

Dataset shuffled(const Dataset& original, const InputPiece& piece, Random random) {
  Dataset data = original;
  const bool of_nodes = piece.of == InputPiece::Of::kNodes;
  std::vector<int64_t> from(of_nodes ? data.num_nodes() : data.num_edges());
  std::iota(from.begin(), from.end(), 0);
  const auto moves = [&](int64_t row) { return of_nodes || original.src[row] != original.dst[row]; };
  if (piece.of == InputPiece::Of::kLinks) {
    for (int64_t graph = 0; graph < data.num_graphs(); ++graph)
      shuffle_rows(from, data.edge_offsets[graph], data.edge_offsets[graph + 1], random, moves);
    for (int64_t e = 0; e < data.num_edges(); ++e) data.src[e] = original.src[from[e]];
    return data;
  }
  shuffle_rows(from, 0, std::ssize(from), random, moves);
  const auto columns = of_nodes ? &Dataset::node_columns : &Dataset::edge_columns;
  replace_values((data.*columns)[piece.column], piece, (original.*columns)[piece.column], from);
  return data;
}

}  // namespace

std::vector<InputPiece> input_pieces(const Encoding& encoding, const Dataset& data) {
  std::vector<InputPiece> pieces;
  const auto add = [&](InputPiece::Of of, const std::vector<Column>& columns,
                       const std::vector<ColumnEncoding>& inputs) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const Column& column = columns[i];
      const bool is_read = std::ranges::count(inputs, column.name, &ColumnEncoding::name) > 0 ||
                           (encoding.edge_weights && &column == find_weight(data));
      if (!is_read) continue;
      const bool splits = column.width > 1 && column.width <= kMostPiecesOfColumn;
      if (!splits) pieces.push_back({column.name, of, i});
      for (int64_t index = 0; splits && index < column.width; ++index)
        pieces.push_back({concat(column.name, "[", index, "]"), of, i, index});
    }
  };
  add(InputPiece::Of::kNodes, data.node_columns, encoding.node_inputs);
  add(InputPiece::Of::kEdges, data.edge_columns, encoding.edge_inputs);
  if (encoding.reads_edges) pieces.push_back({"(who is linked)", InputPiece::Of::kLinks});
  return pieces;
}

void replace_values(Column& column, const InputPiece& piece, const Column& source,
                    const std::vector<int64_t>& from) {
  if (column.borrowed) {
    std::vector<float> numbers(column.rows() * column.width);
    column.read_rows(0, column.rows(), numbers.data());
    column.borrowed.reset();
    column.numbers = std::move(numbers);
  }
  const int64_t width = column.width;
  std::vector<float> numbers(width);
  for (int64_t row = 0; row < std::ssize(from); ++row) {
    if (from[row] == kNewRow) continue;
    if (column.categorical) {
      column.codes[row] = source.codes[from[row]];
      continue;
    }
    source.read_rows(from[row], 1, numbers.data());
    for (int64_t c = std::max<int64_t>(0, piece.index); c < (piece.index < 0 ? width : piece.index + 1);
         ++c) {
      column.numbers[row * width + c] = numbers[c];
      if (!column.doubles.empty()) column.doubles[row * width + c] = source.exact(from[row] * width + c);
    }
  }
}

std::vector<Importance> column_importance(const GraphModel& model, const LabelledGraphs& graphs,
                                          const PartMembers& part, const Metric& metric,
                                          const Shuffles& shuffles) {
  const auto merit = [&](const LabelledGraphs& some) {
    GraphScorer scorer(model, some, shuffles.batch_size, is_large(model, some.inputs, shuffles.batch_size));
    return metric.score(scorer.outcomes(part, false)) * (metric.higher_is_better ? 1 : -1);
  };
  const double whole = merit(graphs);
  const std::vector<InputPiece> pieces = input_pieces(model.encoding(), graphs.inputs.data());
  std::vector<Importance> found;
  int64_t done = 0;
  for (const InputPiece& piece : pieces) {
    std::vector<double> losses(shuffles.repeats);
    for (double& loss : losses) {
      if (shuffles.progress && !shuffles.progress(done, std::ssize(pieces) * shuffles.repeats)) return {};
      loss =
          whole - merit({shuffled(graphs.inputs.data(), piece, Random(shuffles.seed, Stream::kData, done++)),
                         model.encoding(), or_silence({})});
    }
    found.push_back({piece, estimate(losses)});
  }
  std::ranges::stable_sort(found, std::greater(), [](const Importance& one) { return one.loss.mean; });
  return found;
}

std::string importance_html(const std::vector<Importance>& found, const std::string& metric,
                            const std::string& part) {
  constexpr size_t kMostShown = 30;
  std::vector<Mark> marks;
  for (const Importance& one : std::span(found).first(std::min(kMostShown, found.size())))
    marks.push_back({one.piece.name + (one.piece.of == InputPiece::Of::kEdges ? " (edges)" : ""),
                     one.loss.mean, one.loss.margin});
  return section_html("What the model relies on",
                      concat("How much worse ", metric, " is on the ", part,
                             " part when one input is shuffled, with 95% intervals over the "
                             "shuffles. Of two inputs that say the same, each may seem to matter little.")) +
         figure_html("importance", mark_figure("loss of " + metric, marks, false, 4));
}

}  // namespace napgnn
