// cuBLAS, and the loader that finds it.

#include <algorithm>

#include "core/fail.hpp"
#include "cublas_v2.h"
#include "cuda/library.hpp"
#include "internal.hpp"

struct cublasContext {
  int device;
  cudaStream_t stream = nullptr;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
  bool has_workspace = false;
};

namespace {

thread_local const char* last_refusal = "";

cublasStatus_t refuse(const char* why, cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE) {
  last_refusal = why;
  return status;
}

/// A column-major matrix, as an operand sees it.
struct Operand {
  const float* data;
  int64_t rows, cols, leading;
  bool transposed;

  int64_t stored_rows() const { return transposed ? cols : rows; }
  int64_t stored_cols() const { return transposed ? rows : cols; }
  bool leading_fits() const { return leading >= std::max<int64_t>(1, stored_rows()); }
  bool on_device() const {
    return rows * cols == 0 ||
           emulator::on_device(data, ((stored_cols() - 1) * leading + stored_rows()) * sizeof(float));
  }
  float operator()(int64_t row, int64_t col) const {
    return transposed ? data[col + row * leading] : data[row + col * leading];
  }
};

/// To `bits` of precision, of float32's 24.
float rounded(float value, int bits) {
  if (bits == 24) return value;
  int exponent = 0;
  const float fraction = frexpf(value, &exponent);
  return ldexpf(nearbyintf(ldexpf(fraction, bits)), exponent - bits);
}

cublasStatus_t multiply(int bits, cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                        int64_t m, int64_t n, int64_t k, const float* alpha, const float* a, int64_t lda,
                        const float* b, int64_t ldb, const float* beta, float* c, int64_t ldc) {
  if (handle->device != emulator::current_device()) return refuse("the handle is another device's");
  if (handle->atomics != CUBLAS_ATOMICS_NOT_ALLOWED || !handle->has_workspace) {
    return refuse("the handle is not set up to repeat");
  }
  if (m < 0 || n < 0 || k < 0) return refuse("a negative dimension");
  const Operand left = {a, m, k, lda, op_a == CUBLAS_OP_T};
  const Operand right = {b, k, n, ldb, op_b == CUBLAS_OP_T};
  for (const Operand& matrix : {left, right, Operand{c, m, n, ldc, false}}) {
    if (!matrix.leading_fits()) return refuse("a leading dimension is too small");
    if (!matrix.on_device()) return refuse("a matrix is not device memory");
  }
  if (c == a || c == b) return refuse("the result overlaps an operand");
  const float product_factor = *alpha;  // Read before device memory opens, since both must be on the host.
  const float old_factor = *beta;
  const cudaError_t status = emulator::enqueue(handle->stream, [&] {
    for (int64_t col = 0; col < n; ++col) {
      for (int64_t row = 0; row < m; ++row) {
        float sum = 0;
        for (int64_t i = 0; i < k; ++i) sum += rounded(left(row, i), bits) * rounded(right(i, col), bits);
        c[row + col * ldc] = product_factor * sum + (old_factor == 0 ? 0 : old_factor * c[row + col * ldc]);
      }
    }
  });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                               : refuse("a bad stream", CUBLAS_STATUS_EXECUTION_FAILED);
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext{emulator::current_device()};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t) { return last_refusal; }

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  handle->has_workspace = false;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->math = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  handle->atomics = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
  if (reinterpret_cast<uintptr_t>(workspace) % 256 != 0 || !emulator::on_device(workspace, bytes)) {
    return refuse("the workspace is not device memory aligned to 256 bytes");
  }
  handle->has_workspace = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_v2_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                 int64_t m, int64_t n, int64_t k, const float* alpha, const float* a,
                                 int64_t lda, const float* b, int64_t ldb, const float* beta, float* c,
                                 int64_t ldc) {
  if (handle->math == CUBLAS_DEFAULT_MATH)
    return refuse("the environment could change this mode's precision");
  const int bits = handle->math == CUBLAS_PEDANTIC_MATH ? 24 : 11;
  return multiply(bits, handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                               int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                               cudaDataType, int64_t lda, const void* b, cudaDataType, int64_t ldb,
                               const void* beta, void* c, cudaDataType, int64_t ldc, cublasComputeType_t,
                               cublasGemmAlgo_t) {
  const auto floats = [](const void* data) { return static_cast<const float*>(data); };
  return multiply(handle->math == CUBLAS_PEDANTIC_MATH ? 24 : 8, handle, op_a, op_b, m, n, k, floats(alpha),
                  floats(a), lda, floats(b), ldb, floats(beta), static_cast<float*>(c), ldc);
}

namespace napgnn::gpu {

Library::Library(const std::string& file) : file_(file) {
  if (!emulator::machine().has_cublas) fail(file, "cannot open shared object file");
}

void* Library::find(const char* name) const {
#define EXPORTED(function) \
  { #function, reinterpret_cast < void*>(&(function)) }
  const std::map<std::string, void*> functions = {
      EXPORTED(cublasCreate_v2),       EXPORTED(cublasDestroy_v2),  EXPORTED(cublasGetStatusString),
      EXPORTED(cublasSetStream_v2),    EXPORTED(cublasSetMathMode), EXPORTED(cublasSetAtomicsMode),
      EXPORTED(cublasSetWorkspace_v2), EXPORTED(cublasSgemm_v2_64), EXPORTED(cublasGemmEx_64)};
  return functions.at(name);
}

}  // namespace napgnn::gpu
