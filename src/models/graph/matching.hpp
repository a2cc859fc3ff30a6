#pragma once

// Finding a model's columns in a data set.

#include "models/graph/encoding.hpp"

namespace napgnn {

using MatchedColumns = std::vector<std::pair<const Column*, ColumnEncoding>>;

/// Whether any category is more than a number. If not, 1.0 must still match 1; if so, spellings must be kept.
bool came_from_text(const ColumnEncoding& column);

/// Makes a column categories or numbers, as it was in training. `notations` are as in parse_notation().
void conform(Column& column, const ColumnEncoding& expected, std::vector<std::string> notations,
             const std::string& source, const Notify& notify);

/// Does that to those of `inputs` that are there, and makes them features.
void conform_columns(std::vector<Column>& columns, const std::vector<ColumnEncoding>& inputs,
                     const std::vector<std::string>& notations, const std::string& source,
                     const Notify& notify);

/// The same for all the model's inputs, which become the only features.
void conform_inputs(Dataset& data, const Encoding& encoding, const std::vector<std::string>& notations,
                    const Notify& notify);

/// Whether the columns are all there, and of the model's kinds.
bool has_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings);

/// Throws unless has_columns(). `owner` is "node" or "edge".
MatchedColumns match_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings,
                             const std::string& source, const std::string& owner);

/// The model's number for each of the column's categories, in that spelling or else another, or kMissingCode.
std::vector<int32_t> match_categories(const Column& column, const ColumnEncoding& encoding);

/// [rows, encoding.target_width()] as the loss takes them: class numbers, or standardised numbers. NaN is
/// missing. Throws if the label is not one that the model can give.
std::vector<float> encode_targets(const std::string& source, const Column& label, Level level,
                                  const Encoding& encoding);

}  // namespace napgnn
