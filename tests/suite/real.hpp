#pragma once

// A float64 number that remembers how it was made, so that the reference needs forward formulas only and
// shares no derivation with the kernels.

#include <cmath>
#include <cstdint>
#include <vector>

namespace napgnn::test {

struct Real {
  struct Step {
    int32_t first, second;
    double d_first, d_second;
  };
  /// Step 0 stands for every constant.
  static inline std::vector<Step> steps = {Step{}};

  double value = 0;
  int32_t step = 0;

  Real(double constant = 0) : value(constant) {}

  static Real variable(double value) { return record(value, {}); }

  /// A function of `a` and `b`, given by its value and slopes.
  static Real of(double value, Real a, double d_a, Real b = 0, double d_b = 0) {
    return a.step == 0 && b.step == 0 ? Real(value) : record(value, {a.step, b.step, d_a, d_b});
  }

  /// The slope of this number against each step. Forgets the steps.
  std::vector<double> differentiate() const {
    std::vector<double> slopes(steps.size());
    slopes[step] = 1;
    for (size_t i = steps.size() - 1; i > 0; --i) {
      slopes[steps[i].first] += slopes[i] * steps[i].d_first;
      slopes[steps[i].second] += slopes[i] * steps[i].d_second;
    }
    steps.resize(1);
    return slopes;
  }

 private:
  static Real record(double value, const Step& step) {
    Real made(value);
    made.step = static_cast<int32_t>(steps.size());
    steps.push_back(step);
    return made;
  }
};

inline Real operator+(Real a, Real b) { return Real::of(a.value + b.value, a, 1, b, 1); }
inline Real operator-(Real a, Real b) { return Real::of(a.value - b.value, a, 1, b, -1); }
inline Real operator*(Real a, Real b) { return Real::of(a.value * b.value, a, b.value, b, a.value); }
inline Real operator/(Real a, Real b) {
  return Real::of(a.value / b.value, a, 1 / b.value, b, -a.value / (b.value * b.value));
}
inline Real& operator+=(Real& a, Real b) { return a = a + b; }
inline Real exp(Real a) { return Real::of(std::exp(a.value), a, std::exp(a.value)); }
inline Real log(Real a) { return Real::of(std::log(a.value), a, 1 / a.value); }
inline Real sqrt(Real a) { return Real::of(std::sqrt(a.value), a, 0.5 / std::sqrt(a.value)); }
inline Real tanh(Real a) { return Real::of(std::tanh(a.value), a, 1 - std::pow(std::tanh(a.value), 2)); }
inline Real erf(Real a) { return Real::of(std::erf(a.value), a, M_2_SQRTPI * std::exp(-a.value * a.value)); }

/// Row-major. With no columns it stands for an absent argument.
template <class T>
struct Table {
  int64_t rows = 0, cols = 0;
  std::vector<T> values;

  Table() = default;
  Table(int64_t row_count, int64_t col_count) : rows(row_count), cols(col_count), values(rows * cols) {}
  Table(int64_t row_count, int64_t col_count, std::vector<T> given)
      : rows(row_count), cols(col_count), values(std::move(given)) {}

  explicit operator bool() const { return cols > 0; }
  T& operator()(int64_t row, int64_t col) { return values[row * cols + col]; }
  const T& operator()(int64_t row, int64_t col) const { return values[row * cols + col]; }
};

using Matrix = Table<Real>;

/// Element (r, c) is cell(r, c).
template <class Function>
Matrix tabulate(int64_t rows, int64_t cols, const Function& cell) {
  Matrix out(rows, cols);
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < cols; ++c) out(r, c) = cell(r, c);
  }
  return out;
}

}  // namespace napgnn::test
