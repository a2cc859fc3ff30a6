#include "models/graph/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn {
namespace {

/// Of one of a column's numbers.
struct NumberSurvey {
  double count = 0, zeros = 0;
  double least = HUGE_VAL, most = -HUGE_VAL;
  double mean = 0, magnitude = 0;
  double squares = 0;          ///< About the mean.
  bool between = false;        ///< Some value is neither the least nor the most.
  std::vector<double> sample;  ///< Without zeros.

  double deviation() const { return std::sqrt(squares / std::max(1.0, count)); }
  bool is_sparse() const { return 3 * zeros >= 2 * count; }
};

/// Calls visit(number, value) for each value that is present in every `stride`th of the rows.
template <class Visit>
void for_each_value(const Column& column, const std::vector<int64_t>& rows, size_t stride, bool exact,
                    const Visit& visit) {
  std::vector<float> values(column.width);
  for (size_t i = 0; i < rows.size(); i += stride) {
    column.read_rows(rows[i], 1, values.data());
    for (int64_t c = 0; c < column.width; ++c) {
      if (std::isnan(values[c])) continue;
      visit(c, exact && !column.doubles.empty() ? column.doubles[rows[i] * column.width + c] : values[c]);
    }
  }
}

std::vector<NumberSurvey> survey_column(const Column& column, const std::vector<int64_t>& rows, bool exact) {
  std::vector<NumberSurvey> all(column.width);
  for_each_value(column, rows, 1, exact, [&](int64_t c, double value) {
    NumberSurvey& one = all[c];
    one.count += 1;
    one.zeros += value == 0 ? 1 : 0;
    one.mean += value;
    one.magnitude += std::abs(value);
    one.least = std::min(one.least, value);
    one.most = std::max(one.most, value);
  });
  for (NumberSurvey& one : all) {
    one.mean /= std::max(1.0, one.count);
    if (one.count == 0) one.least = one.most = 0;
  }
  for_each_value(column, rows, 1, exact, [&](int64_t c, double value) {
    all[c].squares += (value - all[c].mean) * (value - all[c].mean);
    all[c].between |= value > all[c].least && value < all[c].most;
  });
  return all;
}

/// `index` is left to the caller.
Warp shape_of(NumberSurvey& number) {
  // A normal sample stays within 6 of these spreads, and an exponential one of 100,000 within 15.
  constexpr double kHeavyTail = 16;
  if (!number.between) {
    const double from = number.most == 0 ? 0 : number.least;
    const double spread = number.most == 0 ? number.least : number.most - number.least;
    return {.center = from, .spread = spread != 0 ? spread : std::max(1.0, std::abs(from))};
  }
  std::vector<double>& sample = number.sample;
  if (number.is_sparse()) {
    for (double& value : sample) value = std::abs(value);
  } else {
    sample.resize(
        std::llround(static_cast<double>(sample.size()) * number.count / (number.count - number.zeros)));
  }
  std::sort(sample.begin(), sample.end());
  const auto quantile = [&](size_t percent) {
    return sample.empty() ? 0 : sample[sample.size() * percent / 100];
  };
  const double median = quantile(50);
  if (number.is_sparse()) {
    const bool heavy = median > 0 && std::max(number.most, -number.least) > kHeavyTail * median;
    return {.spread = heavy ? median : number.magnitude / (number.count - number.zeros), .asinh = heavy};
  }
  double spread = (quantile(75) - quantile(25)) / 1.35;
  if (spread == 0) spread = (quantile(95) - quantile(5)) / 3.3;
  if (spread == 0 || std::max(number.most - median, median - number.least) <= kHeavyTail * spread)
    return {.center = number.mean, .spread = number.deviation()};
  // Amounts have one tail. Bending near their floor, as a logarithm would, keeps the small ones apart.
  const bool one_tail = 4 * (median - quantile(1)) < quantile(99) - median && quantile(25) > quantile(1);
  return one_tail ? Warp{0, quantile(1), quantile(25) - quantile(1), true} : Warp{0, median, spread, true};
}

void scale_by_shape(const Column& column, const std::vector<int64_t>& rows,
                    std::vector<NumberSurvey>& numbers, ColumnEncoding& encoding) {
  constexpr size_t kSampleValues = 1 << 21;
  const size_t stride = 1 + rows.size() / std::max<size_t>(1024, kSampleValues / column.width);
  for_each_value(column, rows, stride, true, [&](int64_t c, double value) {
    if (value != 0 && numbers[c].between) numbers[c].sample.push_back(value);
  });
  std::vector<const Warp*> bent(column.width);
  encoding.warps.reserve(column.width);
  for (int64_t c = 0; c < column.width; ++c) {
    Warp warp = shape_of(numbers[c]);
    warp.index = c;
    const bool in_double = warp.asinh || exceeds_float(warp);
    if (in_double) encoding.warps.push_back(warp);
    if (warp.asinh && !numbers[c].is_sparse()) bent[c] = &encoding.warps.back();
    encoding.shift[c] = in_double ? 0 : static_cast<float>(warp.center);
    encoding.scale[c] = in_double ? 1 : static_cast<float>(warp.spread);
    const double usual = numbers[c].is_sparse() ? 0 : numbers[c].mean;
    encoding.fallback[c] = static_cast<float>(in_double ? warp(usual) : usual);
  }
  if (encoding.warps.empty()) return;
  std::vector<double> sums(column.width);
  std::vector<double> squares(column.width);
  for_each_value(column, rows, 1, true, [&](int64_t c, double value) {
    const double warped = bent[c] == nullptr ? 0 : (*bent[c])(value);
    sums[c] += warped / numbers[c].count;
    squares[c] += warped * warped / numbers[c].count;
  });
  for (int64_t c = 0; c < column.width; ++c) {
    if (bent[c] == nullptr) continue;
    encoding.fallback[c] = encoding.shift[c] = static_cast<float>(sums[c]);
    encoding.scale[c] = static_cast<float>(std::sqrt(squares[c] - sums[c] * sums[c]));
  }
}

}  // namespace

ColumnEncoding fit_column(const Column& column, const std::vector<int64_t>& rows, Scaling scaling) {
  constexpr double kLarge = 3;
  ColumnEncoding encoding = {.name = column.name,
                             .categorical = column.categorical,
                             .categories = column.categories,
                             .notation = column.notation,
                             .unit = column.unit,
                             .any_spelling = column.categorical};
  if (column.categorical) return encoding;
  std::vector<NumberSurvey> numbers = survey_column(column, rows, scaling == Scaling::kByShape);
  for (const NumberSurvey& number : numbers) {
    const bool standardise =
        scaling == Scaling::kStandard || std::hypot(number.mean, number.deviation()) > kLarge;
    const auto deviation = static_cast<float>(number.deviation());
    if (number.count < static_cast<double>(rows.size())) encoding.flagged.push_back(encoding.width());
    encoding.shift.push_back(standardise ? static_cast<float>(number.mean) : 0);
    encoding.scale.push_back(standardise && std::isnormal(deviation) ? deviation : 1);
    encoding.fallback.push_back(static_cast<float>(number.mean));
    encoding.least.push_back(number.least);
    encoding.most.push_back(number.most);
  }
  if (scaling == Scaling::kByShape) scale_by_shape(column, rows, numbers, encoding);
  return encoding;
}

double mean_magnitude(const Column& column, const std::vector<int64_t>& rows) {
  double sum = 0;
  for (const int64_t row : rows) sum += std::abs(column.numbers[row]);
  return sum > 0 ? sum / static_cast<double>(rows.size()) : 1;
}

}  // namespace napgnn
