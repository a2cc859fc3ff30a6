#include "cuda/cuda_backend.hpp"

#include "core/fail.hpp"
#include "cuda/cuda.hpp"

namespace napgnn {
namespace gpu {

CudaBackend::CudaBackend(int index, std::optional<cudaStream_t> callers)
    : stream(index, callers),
      memory_({.allocate = [this](size_t bytes) { return stream.allocate(bytes); },
               .free = [this](void* data) { stream.free(data); },
               .name = "GPU memory",
               .host_readable = kEmulated}) {
  // A program that lends its stream has its own products, and perhaps another version of cuBLAS.
  if (!callers) blas();
}

Blas& CudaBackend::blas() {
  const std::lock_guard lock(blas_mutex_);
  return blas_ ? *blas_ : blas_.emplace(stream);
}

std::string CudaBackend::description() const {
  const cudaDeviceProp& gpu = stream.properties();
  return concat(gpu.name, ", sm_", gpu.major, gpu.minor, ", ", gpu.totalGlobalMem >> 20, " MiB");
}

void CudaBackend::matmul(const Product& product, View out) {
  if (out.size() == 0) return;
  Product rest = product;
  if (product.bias) {
    scale({product.bias, out.rows, out.cols, 0}, nullptr, out);  // A stride of 0 repeats the row.
    rest.accumulate = true;
  }
  if (product.a.size() > 0) {
    blas().multiply(rest, out);
  } else if (!rest.accumulate) {
    fill(0, out);
  }
}

}  // namespace gpu

int count_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::shared_ptr<Backend> make_cuda_backend(int index, std::optional<void*> stream) {
  const auto backend = std::make_shared<gpu::CudaBackend>(
      index, stream ? std::optional(static_cast<cudaStream_t>(*stream)) : std::nullopt);
  // Whether this build has code for the GPU shows only at a launch. Find out while the CPU is still an
  // option.
  const Buffer<float> probe(*backend, 1);
  try {
    backend->fill(0, probe.view(1, 1));
    backend->synchronize();
  } catch (const Error& error) {
    throw Error(concat(error.what(), " (", backend->description(), ")"));
  }
  return backend;
}

}  // namespace napgnn
