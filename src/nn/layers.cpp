#include "nn/layers.hpp"

#include "core/fail.hpp"
#include "ops/batch_norm.hpp"
#include "ops/elementwise.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"
#include "ops/tape.hpp"

namespace napgnn {

RowSteps LayerNorm::then(RowSteps steps) const {
  steps.gain = gain_;
  steps.bias = bias_;
  steps.epsilon = epsilon_;
  return steps;
}

Tensor BatchNorm::operator()(const Tensor& x) const {
  // A single row has no variance, and would become the bias whatever it held.
  if (!tape_is_open() || x.rows() < 2) return batch_norm(x, gain_, bias_, {mean_, variance_}, false);
  const ColumnMoments own = column_moments(x);
  const auto rows = static_cast<float>(x.rows());
  mean_.gradient().add(own.mean);
  variance_.gradient().add(scaled(own.variance, rows / (rows - 1)));
  return batch_norm(x, gain_, bias_, own, true);
}

InputLinear::InputLinear(Parameters& parameters, const std::string& name, InputWidths widths, int64_t out,
                         Section section) {
  if (widths.numbers > 0) {
    weight_ = parameters.matrix(name + ".weight", out, widths.numbers, widths.total(), section);
    bias_ = parameters.vector(name + ".bias", out, widths.total(), section);
  }
  if (widths.categories > 0)
    table_ = parameters.matrix(name + ".table", widths.categories, out, widths.total(), section);
}

Tensor InputLinear::operator()(const Inputs& inputs) const {
  if (table_ && !inputs.codes) fail("InputLinear", "the categorical inputs are absent");
  Tensor of_numbers;
  if (inputs.nonzeros) {
    const Tensor table = join_rows({transposed(weight_), bias_});
    of_numbers = pool(*inputs.nonzeros, Reducer::kSum, table, {.weights = inputs.numbers});
  } else if (weight_) {
    of_numbers = linear(inputs.numbers, weight_, bias_);
  }
  const Tensor of_codes = table_ ? pool(*inputs.codes, Reducer::kSum, table_) : Tensor();
  if (of_numbers && of_codes) return add(of_numbers, of_codes);
  return of_numbers ? of_numbers : of_codes;
}

}  // namespace napgnn
