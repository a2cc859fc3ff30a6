#include "train/metrics.hpp"

#include <algorithm>
#include <cmath>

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

double accuracy(const Outcomes& outcomes) {
  if (outcomes.answer == Answer::kLabels) {
    return mean_over_cells(outcomes,
                           [](double logit, double target, size_t) { return (logit > 0) == (target > 0); });
  }
  double right = 0;
  for (size_t row = 0; row < outcomes.targets.size(); ++row) {
    const float* logits = &outcomes.outputs[row * outcomes.width];
    right += std::max_element(logits, logits + outcomes.width) - logits == std::lround(outcomes.targets[row])
                 ? 1
                 : 0;
  }
  return right / static_cast<double>(outcomes.targets.size());
}

double micro_f1(const Outcomes& outcomes) {
  if (outcomes.answer == Answer::kClass)
    return accuracy(outcomes);  // Each miss is one false positive and negative.
  double hits = 0;
  double misses = 0;
  for_each_cell(outcomes, [&](float logit, float target, size_t) {
    hits += logit > 0 && target > 0 ? 1 : 0;
    misses += (logit > 0) != (target > 0) ? 1 : 0;
  });
  return hits == 0 ? 0 : 2 * hits / (2 * hits + misses);
}

using Ranked = std::vector<std::pair<double, bool>>;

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

/// For many labels, the mean over those that have both values.
double roc_auc(const Outcomes& outcomes) {
  std::vector<Ranked> columns(outcomes.width);
  if (outcomes.answer == Answer::kClass) {
    // The margin ranks as the probability does, and does not round confident answers into ties.
    for (size_t row = 0; row < outcomes.targets.size(); ++row) {
      columns[0].emplace_back(double{outcomes.outputs[2 * row + 1]} - outcomes.outputs[2 * row],
                              outcomes.targets[row] > 0);
    }
  } else {
    for_each_cell(outcomes, [&](float logit, float target, size_t column) {
      columns[column].emplace_back(logit, target > 0);
    });
  }
  double total = 0;
  double count = 0;
  for (Ranked& column : columns) {
    const double area = area_under_roc(column);
    if (std::isnan(area)) continue;
    total += area;
    count += 1;
  }
  return count > 0 ? total / count : NAN;
}

double mae(const Outcomes& outcomes) {
  return mean_over_cells(outcomes, [&](double output, double target, size_t column) {
    return std::abs(output - target) * outcomes.units[column];
  });
}

double rmse(const Outcomes& outcomes) {
  return std::sqrt(mean_over_cells(outcomes, [&](double output, double target, size_t column) {
    return std::pow((output - target) * outcomes.units[column], 2);
  }));
}

bool is_regression(Answer answer, int64_t /*width*/) { return answer == Answer::kNumbers; }
bool is_classification(Answer answer, int64_t /*width*/) { return answer != Answer::kNumbers; }
bool is_yes_or_no(Answer answer, int64_t width) {
  return answer == Answer::kLabels || (answer == Answer::kClass && width == 2);
}

const char* usual_metric(const Encoding& encoding) {
  // Molecules, which come with OGB's coded features, are scored as OGB scores them. Several labels on whole
  // graphs are assays, mostly negative and with gaps, which a threshold would score poorly.
  const bool molecules =
      !encoding.node_inputs.empty() && encoding.node_inputs[0].name.starts_with(kCodePrefix);
  if (encoding.answer == Answer::kNumbers) return molecules ? "rmse" : "mae";
  if (encoding.answer == Answer::kLabels) return encoding.level == Level::kGraph ? "roc_auc" : "micro_f1";
  return (encoding.level == Level::kNode || molecules) && encoding.label.width() == 2 ? "roc_auc"
                                                                                      : "accuracy";
}

}  // namespace

const std::vector<Metric>& metrics() {
  static const std::vector<Metric> table = {{"accuracy", true, is_classification, accuracy},
                                            {"micro_f1", true, is_classification, micro_f1},
                                            {"roc_auc", true, is_yes_or_no, roc_auc},
                                            {"mae", false, is_regression, mae},
                                            {"rmse", false, is_regression, rmse}};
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
