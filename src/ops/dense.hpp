#pragma once

#include "ops/tensor.hpp"

namespace napgnn {

/// x [rows, in] times the transpose of weight [out, in], plus the optional bias [1, out].
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// The same with weight [in, out], which is not transposed.
Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// While this object exists, the products of its thread round their factors, where the back end can.
class ProductPrecision {
 public:
  explicit ProductPrecision(Precision wanted);
  ProductPrecision(const ProductPrecision&) = delete;
  ProductPrecision& operator=(const ProductPrecision&) = delete;
  ~ProductPrecision();

  static Precision wanted();

 private:
  Precision outer_;
};

Tensor transposed(const Tensor& x);

/// a + b, of one shape.
Tensor add(const Tensor& a, const Tensor& b);

/// The columns of `left`, then those of `right`.
Tensor concat_columns(const Tensor& left, const Tensor& right);

}  // namespace napgnn
