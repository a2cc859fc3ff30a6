#include "ops/dense.hpp"

#include <utility>

#include "ops/checks.hpp"
#include "ops/row_chain.hpp"
#include "ops/slicing.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

thread_local Precision wanted_precision = Precision::kFloat32;

/// gradient += product, with no separate pass when a sum is already there.
void add_product(const Gradient& gradient, Backend& backend, Product product, int64_t rows, int64_t cols) {
  if (!gradient) return;
  product.precision = wanted_precision;
  if (const Tensor sum = gradient.in_place()) {
    product.accumulate = true;
    backend.matmul(product, sum.view());
    return;
  }
  const Tensor part(backend, rows, cols);
  backend.matmul(product, part.view());
  gradient.add(part);
}

}  // namespace

ProductPrecision::ProductPrecision(Precision wanted) : outer_(std::exchange(wanted_precision, wanted)) {}

ProductPrecision::~ProductPrecision() { wanted_precision = outer_; }

Precision ProductPrecision::wanted() { return wanted_precision; }

Tensor transposed(const Tensor& x) {
  const Check present("transposed", x);
  Tensor out(x.backend(), x.cols(), x.rows());
  x.backend().transpose_matrix(x.view(), out.view());
  if (!recording(x)) return out;
  record(out, [d_x = x.gradient()](const Tensor& d_out) { d_x.add(transposed(d_out.detached())); });
  return out;
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  Check("linear", x).required("weight", weight, weight.rows(), x.cols());
  return chain_rows(x, {{weight, bias}});
}

Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const int64_t width = weight.cols();
  Check("affine", x).required("weight", weight, x.cols(), width).optional("bias", bias, 1, width);
  Tensor out(x.backend(), x.rows(), width);
  x.backend().matmul({.a = x.view(), .b = weight.view(), .bias = bias.data(), .precision = wanted_precision},
                     out.view());
  if (!recording(x, weight, bias)) return out;
  record(out, [x, weight, d_bias = bias.gradient()](const Tensor& d_out) {
    Backend& backend = d_out.backend();
    if (const Tensor part = scratch_for(d_bias, backend, 1, d_out.cols())) {
      backend.column_sums(d_out.view(), part.data());
      d_bias.add(part);
    }
    add_product(weight.gradient(), backend, {.a = x.view(), .b = d_out.view(), .transpose_a = true},
                weight.rows(), weight.cols());
    add_product(x.gradient(), backend, {.a = d_out.view(), .b = weight.view(), .transpose_b = true}, x.rows(),
                x.cols());
  });
  return out;
}

Tensor add(const Tensor& a, const Tensor& b) {
  Check("add", a).required("b", b, a.rows(), a.cols());
  Tensor out(a.backend(), a.rows(), a.cols());
  a.backend().add(a.view(), b.view(), out.view());
  if (!recording(a, b)) return out;
  record(out, [d_a = a.gradient(), d_b = b.gradient()](const Tensor& d_out) {
    d_a.add(d_out);
    d_b.add(d_out);
  });
  return out;
}

Tensor concat_columns(const Tensor& left, const Tensor& right) {
  Check("concat_columns", left).required("right", right, left.rows(), right.cols());
  return join_columns({left, right});
}

}  // namespace napgnn
