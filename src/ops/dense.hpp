#pragma once

#include "ops/tensor.hpp"

namespace napgnn {

/// x [rows, in] times the transpose of weight [out, in], plus the optional bias [1, out].
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// The same with weight [in, out], which is not transposed.
Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// While this object exists, the products of its thread round their factors to bfloat16, where the back end
/// can.
class Bfloat16Products {
 public:
  explicit Bfloat16Products(bool wanted);
  Bfloat16Products(const Bfloat16Products&) = delete;
  Bfloat16Products& operator=(const Bfloat16Products&) = delete;
  ~Bfloat16Products();

  static bool wanted();

 private:
  bool outer_;
};

Tensor transposed(const Tensor& x);

/// a + b, of one shape.
Tensor add(const Tensor& a, const Tensor& b);

/// The columns of `left`, then those of `right`.
Tensor concat_columns(const Tensor& left, const Tensor& right);

}  // namespace napgnn
