#pragma once

#include <functional>

#include "report/page.hpp"
#include "tasks/graph/scorer.hpp"

namespace napgnn {

/// What a model reads, in the pieces that an explanation names.
struct InputPiece {
  enum class Of { kNodes, kEdges, kLinks };  ///< The last is who is joined to whom.

  std::string name;
  Of of = Of::kNodes;
  size_t column = 0;
  int64_t index = -1;  ///< One number of a column that has a few, or -1 for all of it.
};

std::vector<InputPiece> input_pieces(const Encoding& encoding, const Dataset& data);

/// Gives each row of the piece's column the value that row `from[row]` of `source` has.
void replace_values(Column& column, const InputPiece& piece, const Column& source,
                    const std::vector<int64_t>& from);

struct Importance {
  InputPiece piece;
  Estimate loss;  ///< How much worse the metric is when it is shuffled.
};

struct Shuffles {
  int64_t repeats = 5;
  int64_t batch_size = 32;
  uint64_t seed = 0;
  /// If it returns false, the result is empty.
  std::function<bool(int64_t done, int64_t total)> progress;
};

/// The greatest first.
std::vector<Importance> column_importance(const GraphModel& model, const LabelledGraphs& graphs,
                                          const PartMembers& part, const Metric& metric,
                                          const Shuffles& shuffles);

std::string importance_html(const std::vector<Importance>& found, const std::string& metric,
                            const std::string& part);

}  // namespace napgnn
