#pragma once

#include "model_file/tensor_file.hpp"
#include "models/graph/encoding.hpp"
#include "train/task.hpp"

namespace napgnn {

/// For each node, graph or edge: the part that it had in training, or nothing for a new row.
using RowParts = std::vector<std::optional<Part>>;

/// The labelled rows of a model's training, and of the runs that it was fine-tuned from, so that none is ever
/// scored as a test row. It keeps digests, from which no id or value can be read directly.
///
/// A row is known by its id. Ids that only number the rows are shared by unrelated data, so they count only
/// if the labels or the inputs under them agree. Failing that, a row is known by its inputs and its
/// surroundings. An edge is known by its ends and its inputs.
class SeenRows {
 public:
  /// Those that a model keeps. A checkpoint gives only those of the runs before its own.
  static SeenRows of_model(const TensorFile& file);

  /// The edges of `data` are prepared, here and below.
  void add_run(const Dataset& data, const Encoding& encoding, const RowParts& parts);

  /// Of a row's parts in several runs, training counts before validation, and that before the test. `label`
  /// may be null.
  RowParts parts_in(const Dataset& data, Level level, const Column* label) const;

  /// The value of the metadata's kSeenRowsKey.
  std::string text() const;

  /// Some run's rows are not known, since a model of version 1 does not keep them.
  bool incomplete = false;

 private:
  struct Row {
    uint64_t id, content, label, part;
  };
  struct Run {
    Level level = Level::kNode;
    bool named = false;                ///< Its ids are more than numbers of rows.
    std::vector<std::string> columns;  ///< The inputs that give the content.
    int rounds = 0;                    ///< How far the content reaches into a row's surroundings.
    bool any_spelling = false;         ///< No two of its ids differ only in their spelling.
    bool directed = false;             ///< Of edges.
    std::vector<Row> rows;
  };

  void add_edges(const Dataset& data, const Encoding& encoding, const RowParts& parts);
  static void match_edges(const Run& run, const Dataset& data, RowParts& parts);
  static void match_run(const Run& run, const Dataset& data, const Column* label, RowParts& parts);

  std::vector<Run> runs_;
};

inline constexpr const char* kSeenRowsKey = "seen_rows";

}  // namespace napgnn
