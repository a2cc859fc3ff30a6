#include "train/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

/// Calls visit(output, target, column) for each target that is present.
template <class Visit>
void for_each_cell(const Outcomes& outcomes, const Visit& visit) {
  for (size_t i = 0; i < outcomes.targets.size(); ++i) {
    if (!std::isnan(outcomes.targets[i])) visit(outcomes.outputs[i], outcomes.targets[i], i % outcomes.width);
  }
}

template <class Term>
double mean_over_cells(const Outcomes& outcomes, const Term& term) {
  double total = 0;
  double count = 0;
  for_each_cell(outcomes, [&](double output, double target, size_t column) {
    total += term(output, target, column);
    count += 1;
  });
  return total / count;
}

double decision_margin(const Outcomes& outcomes) {
  return std::log(outcomes.threshold / (1 - outcomes.threshold));
}

/// Of the positive one of two classes. It ranks as the probability does, and does not round confident answers
/// into ties.
double margin_of(const Outcomes& outcomes, int64_t row) {
  return double{outcomes.outputs[2 * row + outcomes.positive]} -
         outcomes.outputs[2 * row + 1 - outcomes.positive];
}

int64_t predicted_class(const Outcomes& outcomes, int64_t row) {
  if (outcomes.threshold != 0.5)
    return margin_of(outcomes, row) > decision_margin(outcomes) ? outcomes.positive : 1 - outcomes.positive;
  const float* const logits = &outcomes.outputs[row * outcomes.width];
  return std::max_element(logits, logits + outcomes.width) - logits;
}

double precision(const Decisions& one) { return one.hits / std::max(1.0, one.predicted); }
double recall(const Decisions& one) { return one.hits / std::max(1.0, one.actual); }
double f1(const Decisions& one) { return 2 * one.hits / std::max(1.0, one.predicted + one.actual); }

std::vector<Decisions> count_decisions(const Outcomes& outcomes) {
  std::vector<Decisions> all(outcomes.width);
  if (outcomes.answer == Answer::kLabels) {
    for_each_cell(outcomes,
                  [&, margin = decision_margin(outcomes)](double logit, double target, size_t column) {
                    all[column].hits += logit > margin ? target : 0;
                    all[column].predicted += logit > margin ? 1 : 0;
                    all[column].actual += target;
                  });
    return all;
  }
  for (int64_t row = 0; row < outcomes.rows(); ++row) {
    const int64_t predicted = predicted_class(outcomes, row);
    const int64_t actual = std::lround(outcomes.targets[row]);
    all[actual].hits += predicted == actual ? 1 : 0;
    ++all[predicted].predicted;
    ++all[actual].actual;
  }
  return all;
}

/// The mean over the classes or labels that occur or are predicted.
template <double (*score)(const Decisions&)>
double macro_mean(const Tally& tally, const Outcomes& /*task*/) {
  double total = 0;
  double count = 0;
  for (const Decisions& one : tally.decisions) {
    total += score(one);
    count += one.predicted + one.actual > 0 ? 1 : 0;
  }
  return total / count;
}

/// Of the positive one of two classes, and otherwise the macro mean.
template <double (*score)(const Decisions&)>
double of_positive(const Tally& tally, const Outcomes& task) {
  if (task.answer == Answer::kLabels || task.width != 2) return macro_mean<score>(tally, task);
  return score(tally.decisions[task.positive]);
}

Decisions all_together(const Tally& tally) {
  Decisions all;
  for (const Decisions& one : tally.decisions) {
    all.hits += one.hits;
    all.predicted += one.predicted;
    all.actual += one.actual;
  }
  return all;
}

double micro_f1(const Tally& tally, const Outcomes& /*task*/) { return f1(all_together(tally)); }

double accuracy(const Tally& tally, const Outcomes& task) {
  const Decisions all = all_together(tally);
  if (task.answer == Answer::kClass) return f1(all);  // Each miss is one false positive and negative.
  return (tally.cells - all.predicted - all.actual + 2 * all.hits) / tally.cells;
}

/// The chance that a positive outranks a negative, with ties as half.
double area_under_roc(Ranked& items) {
  std::sort(items.begin(), items.end());
  double negatives = 0;
  double wins = 0;
  for (size_t first = 0, end = 0; first < items.size(); first = end) {
    double tied_positives = 0;
    for (; end < items.size() && items[end].first == items[first].first; ++end)
      tied_positives += items[end].second ? 1 : 0;
    const double tied_negatives = static_cast<double>(end - first) - tied_positives;
    wins += tied_positives * (negatives + tied_negatives / 2);
    negatives += tied_negatives;
  }
  const double pairs = negatives * (static_cast<double>(items.size()) - negatives);
  return pairs > 0 ? wins / pairs : NAN;
}

/// The mean, over the positives, of the precision among the rows that rank as high.
double area_under_precision(Ranked& items) {
  std::sort(items.begin(), items.end(), std::greater<>());
  double positives = 0;
  double sum = 0;
  for (size_t first = 0, end = 0; first < items.size(); first = end) {
    double tied = 0;
    for (; end < items.size() && items[end].first == items[first].first; ++end)
      tied += items[end].second ? 1 : 0;
    positives += tied;
    sum += tied * positives / static_cast<double>(end);
  }
  return positives > 0 && positives < static_cast<double>(items.size()) ? sum / positives : NAN;
}

/// The mean over the columns that have both values.
double mean_area(const Tally& tally, const Outcomes& /*task*/) {
  double total = 0;
  double count = 0;
  for (const double area : tally.areas) {
    if (std::isnan(area)) continue;
    total += area;
    count += 1;
  }
  return count > 0 ? total / count : NAN;
}

double mae(const Tally& tally, const Outcomes& /*task*/) { return tally.error / tally.cells; }
double rmse(const Tally& tally, const Outcomes& /*task*/) { return std::sqrt(tally.error / tally.cells); }

Tally tally_of(const Outcomes& outcomes, Statistic statistic) {
  Tally tally;
  for (const float target : outcomes.targets) tally.cells += std::isnan(target) ? 0 : 1;
  if (statistic == Statistic::kDecisions) {
    tally.decisions = count_decisions(outcomes);
  } else if (statistic == Statistic::kRocArea || statistic == Statistic::kPrecisionArea) {
    for (Ranked& column : ranked_columns(outcomes))
      tally.areas.push_back(statistic == Statistic::kRocArea ? area_under_roc(column)
                                                             : area_under_precision(column));
  } else {
    for_each_cell(outcomes, [&](double output, double target, size_t column) {
      const double gap = (output - target) * outcomes.units[column];
      tally.error += statistic == Statistic::kSquaredError ? gap * gap : std::abs(gap);
    });
  }
  return tally;
}

bool is_regression(Answer answer, int64_t /*width*/) { return answer == Answer::kNumbers; }
bool is_classification(Answer answer, int64_t /*width*/) { return answer != Answer::kNumbers; }
bool is_yes_or_no(Answer answer, int64_t width) {
  return answer == Answer::kLabels || (answer == Answer::kClass && width == 2);
}

std::string usual_metric(const Encoding& encoding) {
  if (encoding.answer == Answer::kLabels && encoding.data_settings.contains(kUsualMetricKey))
    return encoding.data_settings.at(kUsualMetricKey);
  // Molecules, which come with OGB's coded features, are scored as OGB scores them. Several labels on whole
  // graphs are assays, mostly negative and with gaps, which a threshold would score poorly.
  const bool molecules =
      !encoding.node_inputs.empty() && encoding.node_inputs[0].name.starts_with(kCodePrefix);
  if (encoding.answer == Answer::kNumbers)
    return molecules || encoding.level == Level::kEdge ? "rmse" : "mae";
  if (encoding.answer == Answer::kLabels) return encoding.level == Level::kGraph ? "roc_auc" : "micro_f1";
  return (encoding.level != Level::kGraph || molecules) && encoding.label.width() == 2 ? "roc_auc"
                                                                                       : "accuracy";
}

}  // namespace

std::vector<Ranked> ranked_columns(const Outcomes& outcomes) {
  const bool two_classes = outcomes.answer == Answer::kClass && outcomes.width == 2;
  std::vector<Ranked> columns(two_classes ? 1 : outcomes.width);
  if (outcomes.answer == Answer::kLabels) {
    for_each_cell(outcomes, [&](float logit, float target, size_t column) {
      columns[column].emplace_back(logit, target > 0);
    });
    return columns;
  }
  for (int64_t row = 0; row < outcomes.rows(); ++row) {
    const float* const logits = &outcomes.outputs[row * outcomes.width];
    const int64_t actual = std::lround(outcomes.targets[row]);
    if (two_classes) {
      columns[0].emplace_back(margin_of(outcomes, row), actual == outcomes.positive);
      continue;
    }
    const double most = *std::max_element(logits, logits + outcomes.width);
    double sum = 0;
    for (int64_t c = 0; c < outcomes.width; ++c) sum += std::exp(logits[c] - most);
    for (int64_t c = 0; c < outcomes.width; ++c)
      columns[c].emplace_back(logits[c] - most - std::log(sum), actual == c);
  }
  return columns;
}

Json all_metrics(const Outcomes& outcomes, const Encoding& encoding) {
  constexpr int64_t kMostInMatrix = 1000;
  Json all = Json::object();
  for (const Metric& metric : metrics()) {
    if (metric.applies(outcomes.answer, outcomes.width)) all[metric.name] = metric.score(outcomes);
  }
  if (is_yes_or_no(outcomes.answer, outcomes.width)) all["threshold"] = outcomes.threshold;
  if (outcomes.answer != Answer::kClass || outcomes.width > kMostInMatrix) return all;
  if (outcomes.width == 2) all["positive"] = encoding.label.categories[outcomes.positive];
  std::vector counts(outcomes.width, std::vector<int64_t>(outcomes.width));
  for (int64_t row = 0; row < outcomes.rows(); ++row)
    ++counts[std::lround(outcomes.targets[row])][predicted_class(outcomes, row)];
  all["classes"] = encoding.label.categories;
  all["confusion_matrix"] = counts;
  return all;
}

double log_loss(const Outcomes& outcomes) {
  if (outcomes.answer == Answer::kLabels) {
    return mean_over_cells(outcomes, [](double logit, double target, size_t /*column*/) {
      return std::max(logit, 0.0) - logit * target + std::log1p(std::exp(-std::abs(logit)));
    });
  }
  double total = 0;
  for (int64_t row = 0; row < outcomes.rows(); ++row) {
    const float* const logits = &outcomes.outputs[row * outcomes.width];
    const float most = *std::max_element(logits, logits + outcomes.width);
    double sum = 0;
    for (int64_t c = 0; c < outcomes.width; ++c) sum += std::exp(logits[c] - most);
    total += std::log(sum) + most - logits[std::lround(outcomes.targets[row])];
  }
  return total / static_cast<double>(outcomes.rows());
}

double Metric::score(const Outcomes& outcomes) const {
  return of_tally(tally_of(outcomes, statistic), outcomes);
}

const std::vector<Metric>& metrics() {
  using enum Statistic;
  static const std::vector<Metric> table = {
      {"accuracy", true, is_classification, kDecisions, accuracy},
      {"micro_f1", true, is_classification, kDecisions, micro_f1},
      {"roc_auc", true, is_yes_or_no, kRocArea, mean_area},
      {"average_precision", true, is_classification, kPrecisionArea, mean_area},
      {"precision", true, is_classification, kDecisions, of_positive<precision>, true},
      {"recall", true, is_classification, kDecisions, of_positive<recall>, true},
      {"f1", true, is_classification, kDecisions, of_positive<f1>, true},
      {"macro_f1", true, is_classification, kDecisions, macro_mean<f1>, true},
      {"mae", false, is_regression, kAbsoluteError, mae},
      {"rmse", false, is_regression, kSquaredError, rmse}};
  return table;
}

const Metric& choose_metric(const std::string& name, const Encoding& encoding) {
  const Metric& metric = find_named(metrics(), "metric", name == "auto" ? usual_metric(encoding) : name);
  const auto misfits = [&](const Metric& one) {
    return !one.applies(encoding.answer, encoding.label.width());
  };
  if (misfits(metric)) {
    std::vector<Metric> fitting = metrics();
    std::erase_if(fitting, misfits);
    fail_usage("--metric ", name, " does not apply to the label '", encoding.label.name, "'; use ",
               join(names_of(fitting), " or "));
  }
  return metric;
}

}  // namespace napgnn
