#include "ops/row_transform.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {

RowTransform checked_transform(Backend& backend, const RowSteps& steps, int64_t rows, int64_t cols) {
  const Check check("transform_rows", backend);
  check.optional("residual", steps.residual, rows, cols);
  if (steps.gain || steps.bias)
    check.required("gain", steps.gain, 1, cols).required("bias", steps.bias, 1, cols);
  if (!(steps.dropout.rate >= 0 && steps.dropout.rate < 1)) {
    fail("transform_rows", "the dropout rate is ", steps.dropout.rate, "; expected at least 0 and below 1");
  }
  return {steps.gain.data(), steps.bias.data(), steps.epsilon, steps.activation, steps.dropout};
}

Tensor transform_rows(const Tensor& x, const RowSteps& steps) {
  const Check present("transform_rows", x);
  const RowTransform transform = checked_transform(x.backend(), steps, x.rows(), x.cols());
  Tensor out(x.backend(), x.rows(), x.cols());
  const Tensor moments = steps.gain ? Tensor(x.backend(), x.rows(), 2) : Tensor();
  x.backend().transform_rows(transform, x.view(), steps.residual.view(), out.view(), moments.view());
  if (!recording(x, steps.gain, steps.bias, steps.residual)) return out;

  record(out, [transform, x, moments, gain = steps.gain, bias = steps.bias,
               d_residual = steps.residual.gradient()](const Tensor& d_out) {
    Backend& backend = d_out.backend();
    const Tensor d_x(backend, x.rows(), x.cols());
    const Tensor d_gain = gain ? Tensor(backend, 1, x.cols()) : Tensor();
    const Tensor d_bias = gain ? Tensor(backend, 1, x.cols()) : Tensor();
    backend.transform_rows_backward(transform, x.view(), moments.view(), d_out.view(), d_x.view(),
                                    d_gain.data(), d_bias.data());
    x.gradient().add(d_x);
    gain.gradient().add(d_gain);
    bias.gradient().add(d_bias);
    d_residual.add(d_out);
  });
  return out;
}

}  // namespace napgnn
