#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace napgnn {

/// A mean, by Student's t. What too few values cannot give is NaN.
struct Estimate {
  int64_t count = 0;
  double mean = NAN;
  double margin = NAN;   ///< Half the width of the 95% confidence interval.
  double p_value = NAN;  ///< Two-sided, against a mean of 0.
};

/// NaN values are left out.
Estimate estimate(const std::vector<double>& values);

/// Of a[i] - b[i], over the pairs that are whole.
Estimate paired_difference(const std::vector<double>& a, const std::vector<double>& b);

/// Holm's step-down adjustment, which bounds the chance of any false finding. NaN is no test, and stays.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

}  // namespace napgnn
