#pragma once

#include <span>

#include "core/fail.hpp"
#include "core/hash.hpp"
#include "models/graph/encoding.hpp"

namespace napgnn {

/// Inputs on the host. Any thread may make them.
struct HostInputs {
  InputWidths widths;
  int64_t rows = 0;
  bool sparse = false;
  std::vector<float> numbers;                          ///< As in Inputs.
  std::vector<int32_t> nonzero_columns, nonzero_rows;  ///< If sparse.
  std::vector<int32_t> codes, code_rows;

  Inputs on(Backend& backend) const;
};

/// The inputs of all nodes, or all edges, as a model reads them. Numbers are encoded when they are asked for,
/// so those that are borrowed are never all in memory.
class EncodedRows {
 public:
  /// `columns` must outlive it. `owner` is "node" or "edge". Throws if a column is missing or of another
  /// kind.
  EncodedRows(const std::string& source, const std::string& owner, int64_t count,
              const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings,
              const Notify& notify);

  bool empty() const { return widths_.total() == 0; }
  HostInputs gather(std::span<const int64_t> rows) const;
  void add_to(Hash& hash) const;

 private:
  void encode_row(int64_t row, float* out) const;

  int64_t count_;
  InputWidths widths_;
  std::vector<std::pair<const Column*, ColumnEncoding>> numbers_;
  bool sparse_ = false;
  int64_t code_columns_ = 0;
  std::vector<int32_t> codes_;  ///< [rows, code_columns]: rows of the model's table, or kMissingCode.
};

/// Whether the columns are all there, and of the model's kinds.
bool has_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings);

/// [rows, encoding.target_width()] as the loss takes them: class numbers, or standardised numbers. NaN is
/// missing. Throws if the label is not one that the model can give.
std::vector<float> encode_targets(const std::string& source, const Column& label, Level level,
                                  const Encoding& encoding);

}  // namespace napgnn
