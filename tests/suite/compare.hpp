#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "nn/parameters.hpp"
#include "suite/real.hpp"

namespace napgnn::test {

/// An argument of an operation, on the host. With no columns it is absent.
struct Input : Table<float> {
  using Table::Table;
  bool differentiable = true;

  Tensor on(Backend& backend) const;
};

Input normal_input(Random& random, int64_t rows, int64_t cols, double deviation = 1);
/// Multiples of 1/4, whose sums and products are exact. So ties are common, and the same in float64.
Input grid_input(Random& random, int64_t rows, int64_t cols);
Input constant(Input input);

using Tensors = std::vector<Tensor>;
using Matrices = std::vector<Matrix>;

struct Comparison {
  std::string name;
  std::vector<Input> inputs;
  std::function<Tensor(const Tensors&)> operation;
  std::function<Matrix(const Matrices&)> reference;
  bool smooth = true;  ///< False if the inputs lie on ties or kinks, where finite differences mean nothing.
  double tolerance = 2e-5;
  std::vector<std::string> input_names;  ///< For messages. Without them the inputs are numbered.
};

/// Compares the output and every gradient with the reference, and the gradients with central differences of
/// the reference. Also asks for the same bits from a second run, from a run with no tape, and when only one
/// input wants a gradient.
void compare(Backend& backend, const Comparison& comparison);

/// A model's parameters in float64, by name.
using Weights = std::map<std::string, Matrix>;

/// Compares forward() and the gradient of every parameter with the reference, and the gradients with central
/// differences of the reference. A parameter that receives no gradient counts as having one of 0.
void compare_model(const std::string& name, const std::vector<Parameter>& parameters,
                   const std::function<Tensor()>& forward,
                   const std::function<Matrix(const Weights&)>& reference, double tolerance);

/// Within `tolerance` times the largest expected magnitude, or 1 if that is more. NaN matches only NaN.
void expect_close(const std::string& what, const std::vector<float>& actual,
                  const std::vector<double>& expected, double tolerance);
void expect_same_bits(const std::string& what, const std::vector<float>& first,
                      const std::vector<float>& second);
void expect_refusal(const std::function<void()>& call, const std::string& message);

inline void expect(bool holds, const std::string& what) {
  if (!holds) fail("expected", what);
}

}  // namespace napgnn::test
