#include "models/graph/encoded_rows.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/borrowed_numbers.hpp"
#include "core/names.hpp"

namespace napgnn {
namespace {

constexpr const char* kMisfit = "the model does not fit this data: ";

bool is_of_kind(const Column& column, const ColumnEncoding& encoding) {
  return column.categorical == encoding.categorical &&
         (column.categorical || column.width == encoding.width());
}

const Column* column_for(const std::vector<Column>& columns, const ColumnEncoding& encoding) {
  const auto found = std::find_if(columns.begin(), columns.end(), [&](const Column& one) {
    return one.name == encoding.name && !one.is_label();
  });
  return found == columns.end() ? nullptr : &*found;
}

void check_kind(const std::string& source, const std::string& what, const Column& column,
                const ColumnEncoding& encoding) {
  const auto kind = [](bool categorical, int64_t width) {
    return categorical ? "categories" : concat(width, width == 1 ? " number" : " numbers");
  };
  if (!is_of_kind(column, encoding)) {
    fail(source, kMisfit, "the ", what, " '", column.name, "' holds ", kind(column.categorical, column.width),
         "; the model was trained on ", kind(encoding.categorical, encoding.width()));
  }
}

/// The model's number for each of the column's categories, or kMissingCode.
std::vector<int32_t> match_categories(const Column& column, const ColumnEncoding& encoding) {
  std::unordered_map<std::string_view, int32_t> known;
  for (int32_t i = 0; i < encoding.width(); ++i) known[encoding.categories[i]] = i;
  std::vector<int32_t> matches;
  for (const std::string& category : column.categories) {
    const auto match = known.find(category);
    matches.push_back(match == known.end() ? kMissingCode : match->second);
  }
  return matches;
}

/// Returns how many the model has not seen.
int64_t encode_codes(const Column& column, const ColumnEncoding& encoding, int32_t first_code, int32_t* out,
                     int64_t stride) {
  const std::vector<int32_t> matches = match_categories(column, encoding);
  int64_t unseen = 0;
  for (int64_t row = 0; row < column.rows(); ++row) {
    const int32_t code = column.codes[row];
    const int32_t match = code == kMissingCode ? kMissingCode : matches[code];
    unseen += code != kMissingCode && match == kMissingCode ? 1 : 0;
    out[row * stride] = match == kMissingCode ? kMissingCode : first_code + match;
  }
  return unseen;
}

/// Returns how many numbers are missing, and adds to `nonzeros` about how many the model sees as other than
/// 0.
int64_t survey_numbers(const Column& column, const ColumnEncoding& encoding, int64_t& nonzeros) {
  int64_t missing = 0;
  for_each_run(column, [&](int64_t /*first*/, std::span<const float> numbers) {
    for (const float* row = numbers.data(); row != numbers.data() + numbers.size(); row += column.width) {
      int gaps = 0;
      int others = 0;
      for (int64_t c = 0; c < column.width; ++c) {
        gaps += std::isnan(row[c]) ? 1 : 0;
        others += row[c] != encoding.shift[c] ? 1 : 0;
      }
      missing += gaps;
      nonzeros += others;
    }
  });
  return missing;
}

}  // namespace

Inputs HostInputs::on(Backend& backend) const {
  Inputs inputs;
  if (sparse) {
    inputs.numbers = Tensor(backend, std::ssize(numbers), 1, numbers);
    inputs.nonzeros = Graph(backend, widths.numbers + 1, rows, nonzero_columns, nonzero_rows);
  } else if (widths.numbers > 0) {
    inputs.numbers = Tensor(backend, rows, widths.numbers, numbers);
  }
  if (widths.categories > 0) inputs.codes = Graph(backend, widths.categories, rows, codes, code_rows);
  return inputs;
}

EncodedRows::EncodedRows(const std::string& source, const std::string& owner, int64_t count,
                         const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings,
                         const Notify& notify)
    : count_(count),
      code_columns_(
          std::count_if(encodings.begin(), encodings.end(), [](const auto& one) { return one.categorical; })),
      codes_(count * code_columns_) {
  int64_t code_column = 0;
  int64_t nonzeros = 0;
  for (const ColumnEncoding& encoding : encodings) {
    const Column* const column = column_for(columns, encoding);
    if (column == nullptr) {
      fail(source, kMisfit, "it needs the ", owner, " column '", encoding.name, "', and the data has ",
           columns.empty() ? "none" : join(names_of(columns)));
    }
    const auto first_code = static_cast<int32_t>(widths_.categories);
    (encoding.categorical ? widths_.categories : widths_.numbers) += encoding.width();
    if (count == 0) continue;
    check_kind(source, owner + " column", *column, encoding);
    if (!encoding.categorical) numbers_.emplace_back(column, encoding);
    const int64_t unusable = encoding.categorical ? encode_codes(*column, encoding, first_code,
                                                                 &codes_[code_column++], code_columns_)
                                                  : survey_numbers(*column, encoding, nonzeros);
    if (unusable == 0) continue;
    notify(concat(source, ": ", unusable, " values of the ", owner, " column '", encoding.name,
                  encoding.categorical ? "' are categories that the model has not seen, and count as missing"
                                       : "' are missing, and count as the training mean"));
  }
  // A gathered row of the weights costs about as much as ten in a matrix product.
  constexpr int64_t kLeastSparseWidth = 64;
  sparse_ = widths_.numbers >= kLeastSparseWidth && 10 * nonzeros < count * widths_.numbers;
}

void EncodedRows::encode_row(int64_t row, float* out) const {
  for (const auto& [column, encoding] : numbers_) {
    column->read_rows(row, 1, out);
    for (int64_t c = 0; c < column->width; ++c) {
      const float fallback = encoding.fallback[c];
      out[c] = ((std::isnan(out[c]) ? fallback : out[c]) - encoding.shift[c]) / encoding.scale[c];
    }
    out += column->width;
  }
}

HostInputs EncodedRows::gather(std::span<const int64_t> rows) const {
  HostInputs inputs = {widths_, std::ssize(rows), sparse_};
  if (empty()) return inputs;
  std::vector<float> dense(widths_.numbers + 1, 1);  // The last is for the bias.
  if (!sparse_) inputs.numbers.resize(rows.size() * widths_.numbers);
  for (int32_t place = 0; place < inputs.rows; ++place) {
    encode_row(rows[place], sparse_ ? dense.data() : inputs.numbers.data() + place * widths_.numbers);
    for (int32_t c = 0; sparse_ && c <= widths_.numbers; ++c) {
      if (dense[c] == 0) continue;
      inputs.numbers.push_back(dense[c]);
      inputs.nonzero_columns.push_back(c);
      inputs.nonzero_rows.push_back(place);
    }
    for (const int32_t code : std::span(codes_).subspan(rows[place] * code_columns_, code_columns_)) {
      if (code == kMissingCode) continue;
      inputs.codes.push_back(code);
      inputs.code_rows.push_back(place);
    }
  }
  return inputs;
}

void EncodedRows::add_to(Hash& hash) const {
  hash.begin(count_ * widths_.numbers * sizeof(float));
  std::vector<float> numbers(2 * widths_.numbers);  // Two rows make whole words.
  for (int64_t row = 0; !numbers.empty() && row < count_; row += 2) {
    encode_row(row, numbers.data());
    if (row + 1 < count_) encode_row(row + 1, &numbers[widths_.numbers]);
    hash.extend({reinterpret_cast<const char*>(numbers.data()),
                 std::min<int64_t>(2, count_ - row) * widths_.numbers * sizeof(float)});
  }
  hash.add(codes_);
}

bool has_columns(const std::vector<Column>& columns, const std::vector<ColumnEncoding>& encodings) {
  return std::all_of(encodings.begin(), encodings.end(), [&](const ColumnEncoding& encoding) {
    const Column* const column = column_for(columns, encoding);
    return column != nullptr && is_of_kind(*column, encoding);
  });
}

std::vector<float> encode_targets(const std::string& source, const Column& label, Level level,
                                  const Encoding& encoding) {
  if (level != encoding.level) {
    fail(source, kMisfit,
         level == Level::kNode ? "it labels graphs, and the data labels nodes"
                               : "it labels nodes, and the data labels graphs");
  }
  check_kind(source, "label", label, encoding.label);
  std::vector<float> targets(label.rows() * encoding.target_width(), NAN);
  if (!label.categorical) {
    if (encoding.answer == Answer::kLabels && label.role != Role::kFlagLabel) {
      fail(source, kMisfit, "it gives labels that are 0 or 1, and '", label.name, "' holds other numbers");
    }
    for (size_t i = 0; i < targets.size(); ++i)
      targets[i] =
          (label.numbers[i] - encoding.label.shift[i % label.width]) / encoding.label.scale[i % label.width];
    return targets;
  }
  const std::vector<int32_t> matches = match_categories(label, encoding.label);
  for (int64_t row = 0; row < label.rows(); ++row) {
    const int32_t code = label.codes[row];
    if (code == kMissingCode) continue;
    if (matches[code] == kMissingCode)
      fail(source, kMisfit, "it does not know the class '", label.categories[code], "'");
    targets[row] = static_cast<float>(matches[code]);
  }
  return targets;
}

}  // namespace napgnn
