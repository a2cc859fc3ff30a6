#include "datasets/transforms/screening.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/edges.hpp"

namespace napgnn {
namespace {

/// Fewer rows can agree by chance.
constexpr size_t kLeastEvidence = 12;

/// The last word of "customer_no" or "CustomerID".
std::string last_word(const std::string& name) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  size_t end = name.size();
  while (end > 0 && (name[end - 1] == '.' || name[end - 1] == ' ')) --end;
  if (end > 0 && name[end - 1] == '#') return "no";
  size_t start = end;
  while (start > 0 && is_letter(name[start - 1])) {
    if (--start > 0 && is_upper(name[start]) && !is_upper(name[start - 1])) break;
  }
  return lower_case(name.substr(start, end - start));
}

bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// A column's value beside the label's.
using ValuePairs = std::vector<std::pair<double, double>>;

/// Whether each of a few values stands for one class.
bool renames_classes(const ValuePairs& pairs, size_t classes) {
  constexpr double kLeastAgreement = 0.97;
  constexpr double kLeastKappa = 0.8;  // Cohen's: with a rare class, agreement alone says little.
  std::map<double, std::map<double, double>> table;
  std::map<double, double> totals;
  for (const auto& [value, label] : pairs) {
    ++table[value][label];
    ++totals[label];
    if (table.size() > classes) return false;
  }
  const auto rows = static_cast<double>(pairs.size());
  double agreement = 0;
  double chance = 0;
  for (const auto& [value, counts] : table) {
    const auto most = std::max_element(counts.begin(), counts.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    agreement += most->second / rows;
    for (const auto& [label, count] : counts) chance += count / rows * totals[most->first] / rows;
  }
  return agreement >= kLeastAgreement && agreement - chance > kLeastKappa * (1 - chance) + 1e-9;
}

/// The share of the values' variance that the label explains: by its classes, or by a straight line.
double explained_share(const ValuePairs& pairs, bool by_class) {
  const auto rows = static_cast<double>(pairs.size());
  double mean = 0;
  double label_mean = 0;
  for (const auto& [value, label] : pairs) mean += value / rows, label_mean += label / rows;
  double squares = 0;
  double label_squares = 0;
  double products = 0;
  std::map<double, std::pair<double, double>> sums;
  for (const auto& [value, label] : pairs) {
    squares += (value - mean) * (value - mean);
    label_squares += (label - label_mean) * (label - label_mean);
    products += (value - mean) * (label - label_mean);
    if (by_class) sums[label].first += value - mean, ++sums[label].second;
  }
  if (squares < 1e-20 * mean * mean * rows || 4 * sums.size() > pairs.size()) return 0;
  double explained = by_class ? 0 : products * products / label_squares;
  for (const auto& [label, sum] : sums) explained += sum.first * sum.first / sum.second;
  return explained / squares;
}

double number_or_code(const Column& column, int64_t at) {
  if (!column.categorical) return column.exact(at);
  return column.codes[at] == kMissingCode ? NAN : static_cast<double>(column.codes[at]);
}

/// Each of `rows` of the column goes with that of `label_rows`.
bool copies(const Column& column, std::span<const int64_t> rows, const Column& label,
            std::span<const int64_t> label_rows) {
  constexpr double kByClass = 0.98;
  constexpr double kByLine = 0.998;
  if (column.width != 1) return false;
  const bool classes = label.categorical || label.role == Role::kFlagLabel;
  for (int64_t c = 0; c < label.width; ++c) {
    ValuePairs pairs;
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::pair pair(number_or_code(column, rows[i]),
                           number_or_code(label, label_rows[i] * label.width + c));
      if (!std::isnan(pair.first) && !std::isnan(pair.second)) pairs.push_back(pair);
    }
    if (pairs.size() < kLeastEvidence) continue;
    if (classes && renames_classes(pairs, label.categorical ? label.categories.size() : 2)) return true;
    if (column.categorical) continue;
    if (explained_share(pairs, classes) >= (classes ? kByClass : kByLine)) return true;
    // As the amount that was charged back, which is 0 unless it was fraud.
    for (auto& [value, answer] : pairs) value = value == 0 ? 0 : 1;
    if (classes && renames_classes(pairs, 2)) return true;
  }
  return false;
}

}  // namespace

bool is_serial_number(const Column& column) {
  if (column.categorical || column.width != 1 || !column.notation.empty()) return false;
  std::vector<int64_t> values;
  for (int64_t row = 0; row < column.rows(); ++row) {
    const double value = column.exact(row);
    if (value > std::floor(value) || std::abs(value) > 0x1p53) return false;
    if (!std::isnan(value)) values.push_back(static_cast<int64_t>(value));
  }
  const auto rows = static_cast<double>(values.size());
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const auto distinct = static_cast<double>(values.size());
  const std::string word = last_word(column.name);
  constexpr size_t kFewIds = 20;  // So few work as categories do.
  if (is_among(word, {"id", "key", "uid", "idx"}) &&
      (values.size() > kFewIds || (distinct == rows && rows > 2)))
    return true;
  if (values.size() < kLeastEvidence || distinct < 0.98 * rows) return false;
  if (is_among(word, {"no", "nr", "num", "number", "serial", "ref", "code", "seq", "row"})) return true;
  // Measurements that lie this close together would repeat far more often.
  int64_t step = 0;
  for (const int64_t value : values) step = std::gcd(step, value - values[0]);
  const int64_t middle_places = (values[values.size() * 3 / 4] - values[values.size() / 4]) / step;
  const double expected_repeats = rows * rows / 4 / static_cast<double>(middle_places);
  return expected_repeats >= 6 + 10 * (rows - distinct);
}

bool copies_label(const Column& column, const Column& label, std::span<const int64_t> rows) {
  return copies(column, rows, label, rows);
}

bool copies_label_of_an_end(const Dataset& data, const Column& column, const Column& label,
                            std::span<const int64_t> rows) {
  constexpr int64_t kEnoughEdges = 100'000;
  std::vector<bool> usable(data.num_nodes());
  for (const int64_t row : rows) usable[row] = true;
  const Column* const directions = find_directions(data);
  for (const std::vector<int32_t>* ends : {&data.src, &data.dst}) {
    std::vector<int64_t> edges;
    std::vector<int64_t> nodes;
    for (int64_t e = 0; e < data.num_edges(); e += 1 + data.num_edges() / kEnoughEdges) {
      if (!usable[(*ends)[e]] || (directions != nullptr && directions->numbers[e] <= 0)) continue;
      edges.push_back(e);
      nodes.push_back((*ends)[e]);
    }
    if (copies(column, edges, label, nodes)) return true;
  }
  return false;
}

}  // namespace napgnn
