#include "cuda/blas.hpp"

#include <utility>

#include "core/fail.hpp"
#include "cuda/blas_functions.hpp"

namespace napgnn::gpu {

namespace {

cublasMath_t math_mode(Precision precision) {
  // Unlike the default mode, this one cannot be switched to TF32 or BF16 by an environment variable.
  if (precision == Precision::kFloat32) return CUBLAS_PEDANTIC_MATH;
  return precision == Precision::kTf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
}

}  // namespace

struct Blas::State {
  BlasFunctions call;
  std::unique_ptr<void, Destroy<cudaFree>> workspace;
  cublasHandle_t handle = nullptr;
  Precision precision = Precision::kFloat32;  // Of the handle's math mode.
  std::mutex mutex;                           // A product may be several kernels, which share the workspace.

  ~State() {
    if (handle != nullptr) call.destroy(handle);
  }

  void check(const DeviceStream& stream, cublasStatus_t status, const char* function) const {
    if (status != CUBLAS_STATUS_SUCCESS) fail(stream.name(), function, " failed: ", call.describe(status));
  }
};

Blas::Blas(const DeviceStream& stream) : stream_(stream) {
  try {
    state_ = std::make_unique<State>();
  } catch (const Error& error) {
    fail(stream.name(), "cannot load cuBLAS: ", error.what());
  }
  State& s = *state_;
  cudaStream_t queue = stream.get();
  s.check(stream, s.call.create(&s.handle), "cublasCreate");
  s.check(stream, s.call.set_stream(s.handle, queue), "cublasSetStream");
  s.check(stream, s.call.set_math_mode(s.handle, math_mode(s.precision)), "cublasSetMathMode");
  s.check(stream, s.call.set_atomics_mode(s.handle, CUBLAS_ATOMICS_NOT_ALLOWED), "cublasSetAtomicsMode");

  // With a workspace of its own, of the size that cuBLAS recommends, the choice of algorithm does not depend
  // on what other streams do. It comes last, because setting the stream resets it.
  const size_t bytes = size_t{stream.properties().major >= 9 ? 32U : 4U} << 20;
  void* workspace = nullptr;
  stream.check(cudaMalloc(&workspace, bytes), "cudaMalloc");
  s.workspace.reset(workspace);
  s.check(stream, s.call.set_workspace(s.handle, workspace, bytes), "cublasSetWorkspace");
}

Blas::~Blas() { stream_.drain(); }

void Blas::multiply(const Turn& /*turn*/, const Product& product, View out) {
  const auto operation = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const int64_t depth = product.transpose_a ? product.a.rows : product.a.cols;
  const float alpha = 1;
  const float beta = product.accumulate ? 1 : 0;
  State& s = *state_;
  const std::lock_guard lock(s.mutex);
  if (std::exchange(s.precision, product.precision) != product.precision)
    s.check(stream_, s.call.set_math_mode(s.handle, math_mode(product.precision)), "cublasSetMathMode");
  // cuBLAS is column-major, so it sees each matrix transposed, and computes out' = op(b)' op(a)'.
  const cublasOperation_t first = operation(product.transpose_b);
  const cublasOperation_t second = operation(product.transpose_a);
  const ConstView a = product.a;
  const ConstView b = product.b;
  if (product.precision == Precision::kBfloat16) {
    s.check(stream_,
            s.call.gemm(s.handle, first, second, out.cols, out.rows, depth, &alpha, b.data, CUDA_R_32F,
                        b.stride, a.data, CUDA_R_32F, a.stride, &beta, out.data, CUDA_R_32F, out.stride,
                        CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
    return;
  }
  s.check(stream_,
          s.call.sgemm(s.handle, first, second, out.cols, out.rows, depth, &alpha, b.data, b.stride, a.data,
                       a.stride, &beta, out.data, out.stride),
          "cublasSgemm");
}

}  // namespace napgnn::gpu
