#pragma once

#include <memory>

#include "backend/arguments.hpp"
#include "cuda/stream.hpp"

namespace napgnn::gpu {

/// Matrix products by cuBLAS, with the same bits on every run. Thread-safe.
class Blas {
 public:
  /// Loads cuBLAS, or throws an Error that says why it cannot.
  explicit Blas(const DeviceStream& stream);
  ~Blas();

  /// out = op(a) op(b), or out += that. Ignores the bias. No dimension may be 0.
  void multiply(const Turn& turn, const Product& product, View out);

 private:
  struct State;
  const DeviceStream& stream_;
  std::unique_ptr<State> state_;
};

}  // namespace napgnn::gpu
