#include "nn/layers.hpp"

#include "core/fail.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"

namespace napgnn {

RowSteps LayerNorm::then(RowSteps steps) const {
  steps.gain = gain_;
  steps.bias = bias_;
  steps.epsilon = epsilon_;
  return steps;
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
