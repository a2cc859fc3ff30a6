#include "suite/compare.hpp"

#include <algorithm>
#include <bit>

#include "ops/tape.hpp"

namespace napgnn::test {
namespace {

constexpr int kEveryInput = -1;

struct Results {
  std::vector<float> out;
  std::vector<std::vector<float>> gradients;
};

bool wants_gradient(const Input& input) { return input && input.differentiable; }

/// The upstream gradient, which depends on the output's shape alone.
Input upstream(int64_t rows, int64_t cols) {
  Random random(99);
  return normal_input(random, rows, cols);
}

Results run(Backend& backend, const Comparison& comparison, int only_input) {
  Tensors tensors;
  for (const Input& input : comparison.inputs) {
    const bool chosen = only_input == kEveryInput || only_input == std::ssize(tensors);
    tensors.push_back(input.on(backend));
    if (chosen && wants_gradient(input)) tensors.back().require_gradient();
  }
  Tape tape;
  const Tensor out = comparison.operation(tensors);
  tape.backward(out, upstream(out.rows(), out.cols()).on(backend));
  Results results = {out.to_host()};
  for (const Tensor& tensor : tensors) results.gradients.push_back(tensor.gradient().take().to_host());
  return results;
}

template <class Convert>
Matrices to_matrices(const std::vector<Input>& inputs, const Convert& convert) {
  Matrices matrices;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Matrix& matrix = matrices.emplace_back(inputs[i].rows, inputs[i].cols);
    for (size_t j = 0; j < matrix.values.size(); ++j) matrix.values[j] = convert(i, j);
  }
  return matrices;
}

Real objective(const Matrix& out) {
  const Input weights = upstream(out.rows, out.cols);
  Real sum;
  for (size_t j = 0; j < out.values.size(); ++j) sum += out.values[j] * weights.values[j];
  return sum;
}

void compare_with_reference(const Comparison& comparison, const Results& results) {
  const auto& inputs = comparison.inputs;
  const Matrices variables = to_matrices(inputs, [&](size_t i, size_t j) {
    return inputs[i].differentiable ? Real::variable(inputs[i].values[j]) : Real(inputs[i].values[j]);
  });
  const Matrix out = comparison.reference(variables);
  const std::vector<double> slopes = objective(out).differentiate();
  std::vector<double> expected;
  for (const Real value : out.values) expected.push_back(value.value);
  expect_close(comparison.name + ", output", results.out, expected, comparison.tolerance);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!wants_gradient(inputs[i])) continue;
    expected.clear();
    for (const Real value : variables[i].values) expected.push_back(slopes[value.step]);
    const std::string input = comparison.input_names.empty() ? concat(i) : comparison.input_names[i];
    expect_close(concat(comparison.name, ", gradient ", input), results.gradients[i], expected,
                 comparison.tolerance);
  }
}

/// Along one random direction through all the inputs.
void compare_with_differences(const Comparison& comparison, const Results& results) {
  constexpr double kStep = 1e-7;
  const auto& inputs = comparison.inputs;
  const auto direction = [&](size_t i, size_t j) {
    return wants_gradient(inputs[i]) ? static_cast<double>(random_word(i, j) >> 11) * 0x1p-52 - 1 : 0;
  };
  const auto moved = [&](double step) {
    const auto shift = [&](size_t i, size_t j) { return Real(inputs[i].values[j] + step * direction(i, j)); };
    return objective(comparison.reference(to_matrices(inputs, shift))).value;
  };
  double slope = 0;
  double squares = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (size_t j = 0; j < results.gradients[i].size(); ++j) {
      slope += results.gradients[i][j] * direction(i, j);
      squares += std::pow(results.gradients[i][j], 2);
    }
  }
  const double difference = (moved(kStep) - moved(-kStep)) / (2 * kStep);
  if (!(std::abs(slope - difference) <= comparison.tolerance * std::max(1.0, std::sqrt(squares)))) {
    fail(comparison.name, "the gradient gives a slope of ", slope, ", finite differences ", difference);
  }
}

}  // namespace

Tensor Input::on(Backend& backend) const { return *this ? Tensor(backend, rows, cols, values) : Tensor(); }

Input normal_input(Random& random, int64_t rows, int64_t cols, double deviation) {
  Input input(rows, cols);
  for (float& value : input.values) value = static_cast<float>(deviation * random.normal());
  return input;
}

Input grid_input(Random& random, int64_t rows, int64_t cols) {
  Input input(rows, cols);
  for (float& value : input.values) value = static_cast<float>(random.below(17) - 8) / 4;
  return input;
}

Input constant(Input input) {
  input.differentiable = false;
  return input;
}

void compare(Backend& backend, const Comparison& comparison) {
  const Results results = run(backend, comparison, kEveryInput);
  compare_with_reference(comparison, results);
  if (comparison.smooth) compare_with_differences(comparison, results);

  Tensors tensors;
  std::vector<int> differentiable;
  for (const Input& input : comparison.inputs) {
    if (wants_gradient(input)) differentiable.push_back(static_cast<int>(tensors.size()));
    tensors.push_back(input.on(backend));
  }
  expect_same_bits(comparison.name + ", with no tape", results.out, comparison.operation(tensors).to_host());
  // Which input goes alone varies from case to case, so that the cases cover them all between them.
  const int alone =
      differentiable[random_word(comparison.name.size(), results.out.size()) % differentiable.size()];
  const Results again = run(backend, comparison, alone);
  expect_same_bits(comparison.name + ", a second run", results.out, again.out);
  expect_same_bits(concat(comparison.name, ", gradient ", alone, " alone"), results.gradients[alone],
                   again.gradients[alone]);
}

void compare_model(const std::string& name, const std::vector<Parameter>& parameters,
                   const std::function<Tensor()>& forward,
                   const std::function<Matrix(const Weights&)>& reference, double tolerance) {
  Tape tape;
  const Tensor out = forward();
  tape.backward(out, upstream(out.rows(), out.cols()).on(out.backend()));
  Results results = {out.to_host()};
  Comparison comparison = {.name = name, .tolerance = tolerance};
  for (const Parameter& parameter : parameters) {
    const Tensor& value = parameter.value;
    comparison.inputs.emplace_back(value.rows(), value.cols(), value.to_host());
    comparison.input_names.push_back(parameter.name);
    results.gradients.emplace_back(value.gradient().take().to_host()).resize(value.size());
  }
  comparison.reference = [&](const Matrices& values) {
    Weights weights;
    for (size_t i = 0; i < values.size(); ++i) weights[parameters[i].name] = values[i];
    return reference(weights);
  };
  compare_with_reference(comparison, results);
  compare_with_differences(comparison, results);
}

void expect_close(const std::string& what, const std::vector<float>& actual,
                  const std::vector<double>& expected, double tolerance) {
  if (actual.size() != expected.size()) fail(what, actual.size(), " values; expected ", expected.size());
  double magnitude = 1;
  for (const double value : expected)
    magnitude = std::isfinite(value) ? std::max(magnitude, std::abs(value)) : magnitude;
  for (size_t i = 0; i < actual.size(); ++i) {
    const bool same = actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]));
    if (!same && !(std::abs(actual[i] - expected[i]) <= tolerance * magnitude)) {
      fail(what, "element ", i, " is ", actual[i], "; expected ", expected[i], " within ",
           tolerance * magnitude);
    }
  }
}

void expect_same_bits(const std::string& what, const std::vector<float>& first,
                      const std::vector<float>& second) {
  if (first.size() != second.size()) fail(what, second.size(), " values; expected ", first.size());
  for (size_t i = 0; i < first.size(); ++i) {
    if (std::bit_cast<uint32_t>(first[i]) != std::bit_cast<uint32_t>(second[i])) {
      fail(what, "element ", i, " is ", std::hexfloat, second[i], "; expected the bits of ", first[i]);
    }
  }
}

void expect_refusal(const std::function<void()>& call, const std::string& message) {
  std::string said = "nothing";
  try {
    call();
  } catch (const Error& error) {
    said = error.what();
  }
  if (said.find(message) == std::string::npos) fail("refusal", "got '", said, "'; expected '", message, "'");
}

}  // namespace napgnn::test
