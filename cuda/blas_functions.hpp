#pragma once

#include <cublas_v2.h>

#include "cuda/library.hpp"

namespace napgnn::gpu {

/// All that is used of cuBLAS. Constructing it loads the library, which needs no GPU.
struct BlasFunctions {
  Library library{"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)};
  decltype(&cublasCreate_v2) create = NAPGNN_FIND(library, cublasCreate_v2);
  decltype(&cublasDestroy_v2) destroy = NAPGNN_FIND(library, cublasDestroy_v2);
  decltype(&cublasGetStatusString) describe = NAPGNN_FIND(library, cublasGetStatusString);
  decltype(&cublasSetStream_v2) set_stream = NAPGNN_FIND(library, cublasSetStream_v2);
  decltype(&cublasSetMathMode) set_math_mode = NAPGNN_FIND(library, cublasSetMathMode);
  decltype(&cublasSetAtomicsMode) set_atomics_mode = NAPGNN_FIND(library, cublasSetAtomicsMode);
  decltype(&cublasSetWorkspace_v2) set_workspace = NAPGNN_FIND(library, cublasSetWorkspace_v2);
  decltype(&cublasSgemm_v2_64) sgemm = NAPGNN_FIND(library, cublasSgemm_v2_64);
  decltype(&cublasGemmEx_64) gemm = NAPGNN_FIND(library, cublasGemmEx_64);
};

}  // namespace napgnn::gpu
