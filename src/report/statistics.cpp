#include "report/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace napgnn {

Estimate estimate(const std::vector<double>& values) {
  std::vector<double> present = values;
  std::erase_if(present, [](double value) { return std::isnan(value); });
  Estimate result = {std::ssize(present)};
  if (present.empty()) return result;
  const auto count = static_cast<double>(present.size());
  result.mean = std::accumulate(present.begin(), present.end(), 0.0) / count;
  if (present.size() == 1) return result;

  double squares = 0;
  for (const double value : present) squares += (value - result.mean) * (value - result.mean);
  const double error = std::sqrt(squares / (count - 1) / count);
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDouble> student(count - 1);
  result.margin = error * quantile(student, 0.975);
  const double t = result.mean == 0 ? 0 : std::abs(result.mean) / error;
  result.p_value = std::isfinite(t) ? 2 * cdf(student, -t) : 0;
  return result;
}

Estimate paired_difference(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> differences(a.size());
  std::transform(a.begin(), a.end(), b.begin(), differences.begin(), std::minus());
  return estimate(differences);
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<size_t> order;
  for (size_t i = 0; i < p_values.size(); ++i) {
    if (!std::isnan(p_values[i])) order.push_back(i);
  }
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted = p_values;
  double least = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    least = std::max(least, p_values[order[rank]] * static_cast<double>(order.size() - rank));
    adjusted[order[rank]] = std::min(1.0, least);
  }
  return adjusted;
}

}  // namespace napgnn
