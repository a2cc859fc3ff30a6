#pragma once

#include <span>

#include "core/fail.hpp"
#include "core/hash.hpp"
#include "models/graph/matching.hpp"

namespace napgnn {

/// Inputs on the host. Any thread may make them.
struct HostInputs {
  InputWidths widths;
  int64_t rows = 0;
  bool sparse = false;
  std::vector<float> numbers;                          ///< As in Inputs.
  std::vector<int32_t> nonzero_columns, nonzero_rows;  ///< If sparse.
  std::vector<int32_t> codes, code_rows;
  /// Of edges that share their inputs: the row of each. The rest then has a row for each type.
  std::optional<std::vector<int32_t>> types;

  Inputs on(Backend& backend) const;
  /// Makes them the inputs of the batch's edges, which have these ends.
  void set_as_edges(GraphBatch& batch, const std::vector<int32_t>& src,
                    const std::vector<int32_t>& dst) const;
};

struct RowsToEncode {
  std::string source;
  std::string owner;  ///< "node" or "edge".
  int64_t count = 0;
  MatchedColumns inputs;
  const Column* directions = nullptr;  ///< kDirectionColumn. With it, the inputs of an added loop are 0.
  bool by_direction = false;           ///< Encoding::direction_inputs.
  const Column* types = nullptr;       ///< A column's inputs are 0 in the rows of types that lack it.
};

/// The inputs of all nodes, or all edges, as a model reads them. Numbers are encoded when they are asked for,
/// so those that are borrowed are never all in memory.
class EncodedRows {
 public:
  /// The columns must outlive it. `notify` hears of values that the model cannot be trusted with.
  EncodedRows(const RowsToEncode& rows, const Notify& notify);

  bool empty() const { return widths_.total() == 0; }
  /// Whether its numbers are many and nearly all 0, as in a bag of words.
  bool is_sparse() const { return sparse_; }
  HostInputs gather(std::span<const int64_t> rows) const;
  void add_to(Hash& hash) const;

  /// Looks for types: sets of rows with equal inputs. It gives up at `most`.
  void find_equal_rows(int64_t most);
  bool has_own_rows() const { return !empty() && types_.empty(); }
  /// With HostInputs::types if it found them, and otherwise as gather().
  HostInputs gather_by_type(std::span<const int64_t> rows) const;

 private:
  struct Numbers {
    const Column* column;
    ColumnEncoding encoding;
    std::vector<float> low, high;  ///< The limits of each number.
    std::vector<bool> owned;       ///< For each row. Empty if all are.
  };

  /// Negative for the rows that use the second set of inputs.
  float direction(int64_t row) const { return by_direction_ ? directions_->numbers[row] : 1; }
  /// Returns how many of the values the model has not seen.
  int64_t add_codes(const Column& column, const ColumnEncoding& encoding, int64_t place, int64_t first_code);
  void encode_row(int64_t row, float* out) const;

  int64_t count_;
  const Column* directions_;
  bool by_direction_;
  InputWidths one_way_, widths_;
  std::vector<Numbers> numbers_;
  bool sparse_ = false;
  int64_t code_columns_ = 0;
  std::vector<int32_t> codes_;  ///< [rows, code_columns]: rows of the model's table, or kMissingCode.
  std::vector<int32_t> types_;
  std::vector<int64_t> row_of_type_;
};

}  // namespace napgnn
