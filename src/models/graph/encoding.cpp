#include "models/graph/encoding.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn {
namespace {

/// A number whose root mean square is above this would drown the others, and is standardised. Smaller ones
/// are left alone: standardising a bag of words would blow up its rare words.
constexpr double kLargestPlainScale = 3;

enum class Standardise { kNever, kIfLarge, kAlways };

ColumnEncoding fit_column(const Column& column, const std::vector<int64_t>& rows, Standardise when) {
  ColumnEncoding encoding = {column.name, column.categorical, column.categories};
  if (column.categorical) return encoding;
  const auto for_each_value = [&](const auto& visit) {
    std::vector<float> values(column.width);
    for (const int64_t row : rows) {
      column.read_rows(row, 1, values.data());
      for (int64_t c = 0; c < column.width; ++c) {
        if (!std::isnan(values[c])) visit(c, values[c]);
      }
    }
  };
  std::vector<double> counts(column.width);
  std::vector<double> means(column.width);
  std::vector<double> variances(column.width);
  for_each_value([&](int64_t c, double value) {
    counts[c] += 1;
    means[c] += value;
  });
  for (int64_t c = 0; c < column.width; ++c) means[c] /= std::max(1.0, counts[c]);
  for_each_value([&](int64_t c, double value) { variances[c] += (value - means[c]) * (value - means[c]); });
  for (int64_t c = 0; c < column.width; ++c) {
    const double deviation = std::sqrt(variances[c] / std::max(1.0, counts[c]));
    const bool large = std::hypot(means[c], deviation) > kLargestPlainScale;
    const bool standardise = when == Standardise::kAlways || (when == Standardise::kIfLarge && large);
    encoding.shift.push_back(standardise ? static_cast<float>(means[c]) : 0);
    encoding.scale.push_back(
        standardise && std::isnormal(static_cast<float>(deviation)) ? static_cast<float>(deviation) : 1);
    encoding.fallback.push_back(static_cast<float>(means[c]));
  }
  return encoding;
}

std::vector<ColumnEncoding> fit_features(const std::vector<Column>& columns,
                                         const std::vector<int64_t>& offsets,
                                         const std::vector<int64_t>& graphs, Standardise when) {
  std::vector<ColumnEncoding> encodings;
  std::vector<int64_t> rows;
  for (const Column& column : columns) {
    if (column.role != Role::kFeature || column.encoded_width() == 0) continue;
    for (size_t i = 0; encodings.empty() && i < graphs.size(); ++i) {
      for (int64_t row = offsets[graphs[i]]; row < offsets[graphs[i] + 1]; ++row) rows.push_back(row);
    }
    encodings.push_back(fit_column(column, rows, when));
  }
  return encodings;
}

InputWidths widths_of(const std::vector<ColumnEncoding>& columns) {
  InputWidths widths;
  for (const ColumnEncoding& column : columns)
    (column.categorical ? widths.categories : widths.numbers) += column.width();
  return widths;
}

}  // namespace

InputWidths Encoding::node_widths() const {
  return node_inputs.empty() ? InputWidths{1, kDegreeCategories} : widths_of(node_inputs);
}

InputWidths Encoding::edge_widths() const { return widths_of(edge_inputs); }

Encoding fit_encoding(const Dataset& data, const Column& label, Level level,
                      const std::vector<int64_t>& train_graphs, const std::vector<int64_t>& train_rows) {
  Encoding encoding;
  encoding.data_settings = data.settings;
  const Standardise when =
      data.settings.contains("standardise") ? Standardise::kAlways : Standardise::kIfLarge;
  encoding.node_inputs = fit_features(data.node_columns, data.node_offsets, train_graphs, when);
  encoding.edge_inputs = fit_features(data.edge_columns, data.edge_offsets, train_graphs, when);
  encoding.edge_weights = std::any_of(data.edge_columns.begin(), data.edge_columns.end(),
                                      [](const Column& column) { return column.role == Role::kWeight; });
  encoding.level = level;
  if (!label.categorical)
    encoding.answer = label.role == Role::kFlagLabel ? Answer::kLabels : Answer::kNumbers;
  encoding.label = fit_column(
      label, train_rows, encoding.answer == Answer::kNumbers ? Standardise::kAlways : Standardise::kNever);
  return encoding;
}

}  // namespace napgnn
