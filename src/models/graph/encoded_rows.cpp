#include "models/graph/encoded_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/borrowed_numbers.hpp"
#include "core/text.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/types.hpp"
#include "models/graph/structure_inputs.hpp"

namespace napgnn {
namespace {

/// How far past its range in training a number is believed, in widths of that range. Further out it is held
/// at the limit, since a network's answer there is arbitrary. New dates always lie past the old ones.
double reach_of(const ColumnEncoding& encoding) { return is_date_notation(encoding.notation) ? 0 : 1; }

std::pair<double, double> limits_of(const ColumnEncoding& encoding, int64_t number, double reach) {
  if (encoding.least.empty()) return {-HUGE_VAL, HUGE_VAL};
  const double margin = reach * (encoding.most[number] - encoding.least[number]);
  return {encoding.least[number] - margin, encoding.most[number] + margin};
}

struct ValueCounts {
  int64_t unflagged_gaps = 0, nonzeros = 0, outside = 0, far_outside = 0;
};

ValueCounts count_values(const Column& column, const ColumnEncoding& encoding, const Column* directions,
                         const std::vector<bool>& owned) {
  std::array<std::vector<float>, 2> lows;
  std::array<std::vector<float>, 2> highs;
  for (int64_t c = 0; c < column.width; ++c) {
    for (const int reach : {0, 1}) {
      auto [low, high] = limits_of(encoding, c, reach);
      if (column.width > 1 && low == high)
        low = -HUGE_VAL, high = HUGE_VAL;  // A word that training never met.
      lows[reach].push_back(static_cast<float>(low));
      highs[reach].push_back(static_cast<float>(high));
    }
  }
  ValueCounts counts;
  for_each_run(column, [&](int64_t index, std::span<const float> numbers) {
    for (const float* row = numbers.data(); row != numbers.data() + numbers.size();
         row += column.width, ++index) {
      if (directions != nullptr && directions->numbers[index] <= 0) continue;  // A copy, or a loop.
      if (!owned.empty() && !owned[index]) continue;
      int gaps = 0;
      int others = 0;
      int outside = 0;
      int far = 0;
      for (int64_t c = 0; c < column.width; ++c) {
        gaps += std::isnan(row[c]) ? 1 : 0;
        others += row[c] != encoding.shift[c] ? 1 : 0;
        outside += (row[c] < lows[0][c] ? 1 : 0) + (row[c] > highs[0][c] ? 1 : 0);
        far += (row[c] < lows[1][c] ? 1 : 0) + (row[c] > highs[1][c] ? 1 : 0);
      }
      for (const int64_t c : encoding.flagged) gaps -= std::isnan(row[c]) ? 1 : 0;
      counts.unflagged_gaps += gaps;
      counts.nonzeros += others;
      counts.outside += outside;
      counts.far_outside += far;
    }
  });
  return counts;
}

std::string range_text(const ColumnEncoding& encoding) {
  if (encoding.width() > 1 || is_date_notation(encoding.notation)) return "";
  return concat(" (", encoding.least[0], " to ", encoding.most[0], ")");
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

void HostInputs::set_as_edges(GraphBatch& batch, const std::vector<int32_t>& src,
                              const std::vector<int32_t>& dst) const {
  batch.edges = on(batch.graph.backend());
  if (types) batch.edge_types.emplace(batch.graph, rows, *types, src, dst);
}

EncodedRows::EncodedRows(const RowsToEncode& rows, const Notify& notify)
    : count_(rows.count), directions_(rows.directions), by_direction_(rows.by_direction) {
  for (const auto& [column, encoding] : rows.inputs) {
    (encoding.categorical ? one_way_.categories : one_way_.numbers) += encoding.input_width();
    code_columns_ += encoding.categorical ? 1 : 0;
  }
  widths_ = by_direction_ ? InputWidths{2 * one_way_.numbers + 2, 2 * one_way_.categories} : one_way_;
  if (count_ == 0) return;
  codes_.resize(count_ * code_columns_);
  int64_t code_column = 0;
  int64_t first_code = 0;
  int64_t nonzeros = 0;
  for (const auto& [column, encoding] : rows.inputs) {
    const auto warn = [&, name = encoding.name](int64_t count, const std::string& what) {
      if (count > 0)
        notify(
            concat(rows.source, ": ", count, " values of the ", rows.owner, " column '", name, "' ", what));
    };
    if (encoding.categorical) {
      const int64_t unseen = add_codes(*column, encoding, code_column++, first_code);
      if (encoding.name != kLearnedRowsName) {
        warn(unseen, "are categories that the model has not seen, and count as missing");
      } else if (unseen > 0) {
        notify(concat(rows.source, ": the model has no learned row for ", counted(unseen, "node"),
                      " that it was not trained on, and knows them only by their columns and edges"));
      }
      first_code += encoding.width();
      continue;
    }
    Numbers& numbers = numbers_.emplace_back(Numbers{column, encoding});
    if (!encoding.owners.empty()) numbers.owned = owned_rows(encoding.owners, rows.types, count_);
    for (int64_t c = 0; c < column->width; ++c) {
      const auto [low, high] = limits_of(encoding, c, reach_of(encoding));
      numbers.low.push_back(static_cast<float>(low));
      numbers.high.push_back(static_cast<float>(high));
    }
    const ValueCounts counts = count_values(*column, encoding, directions_, numbers.owned);
    nonzeros += counts.nonzeros;
    warn(counts.unflagged_gaps, "are missing, and count as the training mean");
    const int64_t values = column->width * (by_direction_ ? count_ / 2 : count_);
    if (counts.far_outside > 0) {
      warn(counts.far_outside, concat("lie far outside the range of training", range_text(encoding),
                                      ", so the answers for them are in doubt"));
    } else if (2 * counts.outside > values && counts.outside > 10) {
      warn(counts.outside, concat("lie outside the range of training", range_text(encoding),
                                  reach_of(encoding) == 0 ? ", and count as its nearest date" : ""));
    }
  }
  // A gathered row of the weights costs about as much as ten in a matrix product.
  constexpr int64_t kLeastSparseWidth = 64;
  sparse_ = widths_.numbers >= kLeastSparseWidth && 10 * nonzeros < count_ * widths_.numbers;
}

int64_t EncodedRows::add_codes(const Column& column, const ColumnEncoding& encoding, int64_t place,
                               int64_t first_code) {
  const std::vector<int32_t> matches = match_categories(column, encoding);
  int64_t unseen = 0;
  for (int64_t row = 0; row < count_; ++row) {
    const int32_t code = column.codes[row];
    const int32_t match = code == kMissingCode ? kMissingCode : matches[code];
    unseen +=
        code != kMissingCode && match == kMissingCode && direction(row) > 0 && column.categories[code] != "NA"
            ? 1
            : 0;
    const int64_t first = first_code + (direction(row) < 0 ? one_way_.categories : 0);
    codes_[row * code_columns_ + place] =
        match == kMissingCode ? kMissingCode : static_cast<int32_t>(first + match);
  }
  return unseen;
}

void EncodedRows::encode_row(int64_t row, float* out) const {
  if (directions_ != nullptr) {
    std::fill_n(out, widths_.numbers, 0);
    if (directions_->numbers[row] == 0) return;
    if (by_direction_) out[widths_.numbers - (direction(row) > 0 ? 2 : 1)] = 1;
    if (direction(row) < 0) out += one_way_.numbers;
  }
  for (const auto& [column, encoding, low, high, owned] : numbers_) {
    if (!owned.empty() && !owned[row]) {
      out = std::fill_n(out, encoding.input_width(), 0.F);
      continue;
    }
    const int64_t width = column->width;
    column->read_rows(row, 1, out);
    for (size_t i = 0; i < encoding.flagged.size(); ++i)
      out[width + i] = std::isnan(out[encoding.flagged[i]]) ? 1 : 0;
    for (int64_t c = 0; c < width; ++c) out[c] = std::clamp(out[c], low[c], high[c]);
    for (const Warp& warp : encoding.warps) {
      double value = out[warp.index];
      if (exceeds_float(warp) && !column->doubles.empty()) {
        const auto [least, most] = limits_of(encoding, warp.index, reach_of(encoding));
        value = std::clamp(column->doubles[row * width + warp.index], least, most);
      }
      out[warp.index] = static_cast<float>(warp(value));
    }
    for (int64_t c = 0; c < width; ++c) {
      const float fallback = encoding.fallback[c];
      out[c] = ((std::isnan(out[c]) ? fallback : out[c]) - encoding.shift[c]) / encoding.scale[c];
    }
    out += encoding.input_width();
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

void EncodedRows::find_equal_rows(int64_t most) {
  std::unordered_map<uint64_t, int32_t> known;
  std::vector<int32_t> types;
  std::vector<int64_t> firsts;
  std::vector<float> numbers(widths_.numbers);
  for (int64_t row = 0; !empty() && row < count_; ++row) {
    encode_row(row, numbers.data());
    uint64_t key = Hash().add(numbers).value();
    for (const int32_t code : std::span(codes_).subspan(row * code_columns_, code_columns_))
      key = random_word(key, code);
    const auto [entry, is_new] = known.try_emplace(key, static_cast<int32_t>(firsts.size()));
    if (is_new) firsts.push_back(row);
    if (std::ssize(firsts) > most) return;
    types.push_back(entry->second);
  }
  types_ = std::move(types);
  row_of_type_ = std::move(firsts);
}

HostInputs EncodedRows::gather_by_type(std::span<const int64_t> rows) const {
  if (types_.empty()) return gather(rows);
  HostInputs inputs = gather(row_of_type_);
  std::vector<int32_t>& types = inputs.types.emplace(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) types[i] = types_[rows[i]];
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

}  // namespace napgnn
