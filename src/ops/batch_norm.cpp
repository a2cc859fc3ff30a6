#include "ops/batch_norm.hpp"

#include <algorithm>

#include "ops/checks.hpp"
#include "ops/dense.hpp"
#include "ops/elementwise.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

Tensor sums_of_columns(const Tensor& x) {
  Tensor sums(x.backend(), 1, x.cols());
  x.backend().column_sums(x.view(), sums.data());
  return sums;
}

Tensor dots_of_columns(const Tensor& x, const Tensor& center, const Tensor& y) {
  Tensor sums(x.backend(), 1, x.cols());
  x.backend().column_dots(x.view(), center.data(), y.view(), sums.data());
  return sums;
}

Tensor over_rows(const Tensor& sums, const Tensor& x) {
  return divide(sums, filled_like(sums, static_cast<float>(std::max<int64_t>(1, x.rows()))));
}

}  // namespace

Tensor column_means(const Tensor& x) {
  const Check present("column_means", x);
  return over_rows(sums_of_columns(x), x);
}

ColumnMoments column_moments(const Tensor& x) {
  const Tensor mean = column_means(x);
  return {mean, over_rows(dots_of_columns(x, mean, {}), x)};
}

Tensor batch_norm(const Tensor& x, const Tensor& gain, const Tensor& bias, const ColumnMoments& moments,
                  bool of_x, float epsilon) {
  Check("batch_norm", x)
      .required("gain", gain, 1, x.cols())
      .required("bias", bias, 1, x.cols())
      .required("mean", moments.mean, 1, x.cols())
      .required("variance", moments.variance, 1, x.cols());
  const Tensor mean = moments.mean.detached();
  const Tensor inverse = inverse_roots(add(moments.variance.detached(), filled_like(mean, epsilon)));
  const Tensor factor = multiply(gain.detached(), inverse);
  Tensor out(x.backend(), x.rows(), x.cols());
  x.backend().mix_columns({x.view(), mean.data(), factor.data(), bias.data()}, out.view());
  if (!recording(x, gain, bias)) return out;
  record(out, [=, d_gain = gain.gradient(), d_bias = bias.gradient()](const Tensor& d_out) {
    const Tensor sums = sums_of_columns(d_out);
    const Tensor dots = multiply(dots_of_columns(x, mean, d_out), inverse);
    if (x.gradient()) {
      const Tensor back = scaled(factor, of_x ? -1 : 0);
      const Tensor through_variance = multiply(multiply(back, inverse), over_rows(dots, x));
      const Tensor through_mean = multiply(back, over_rows(sums, x));
      const Tensor d_x(x.backend(), x.rows(), x.cols());
      x.backend().mix_columns(
          {x.view(), mean.data(), through_variance.data(), through_mean.data(), d_out.view(), factor.data()},
          d_x.view());
      x.gradient().add(d_x);
    }
    d_gain.add(dots);
    d_bias.add(sums);
  });
  return out;
}

}  // namespace napgnn
