#include "cuda/cuda_backend.hpp"

#include "core/fail.hpp"
#include "cuda/cuda.hpp"

namespace napgnn {
namespace gpu {

CudaBackend::CudaBackend(int index, const std::optional<Lender>& lender)
    : stream(index, lender ? std::optional(static_cast<cudaStream_t>(lender->stream)) : std::nullopt),
      memory_(lender ? lender->memory
                     : MemoryPool::Source{
                           .allocate = [this](size_t bytes) { return stream.allocate(bytes); },
                           .free = [this](void* data) { stream.free(data); },
                           .name = "GPU memory",
                           .host_readable = kEmulated,
                           .holds = [this](MemoryPool::Block block) { return jobs.holds(block); }}),
      jobs(stream, memory_) {
  stream.before_work = [this](const Footprint* footprint) { jobs.clear_for(footprint); };
  // A program that lends its stream has its own products, and perhaps another version of cuBLAS.
  if (!lender) blas();
}

bool CudaBackend::has(Precision precision) const {
  constexpr int kFirstWithBoth = 8;  // Ampere
  return precision == Precision::kFloat32 || stream.properties().major >= kFirstWithBoth;
}

Blas& CudaBackend::blas() {
  const std::lock_guard lock(blas_mutex_);
  return blas_ ? *blas_ : blas_.emplace(stream);
}

std::string CudaBackend::description() const {
  const cudaDeviceProp& gpu = stream.properties();
  return concat(gpu.name, ", sm_", gpu.major, gpu.minor, ", ", gpu.totalGlobalMem >> 20, " MiB");
}

}  // namespace gpu

int count_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::shared_ptr<Backend> make_cuda_backend(int index, const std::optional<Lender>& lender,
                                           bool replays_steps) {
  auto backend = std::make_shared<gpu::CudaBackend>(index, lender);
  if (lender) return backend;
  backend->stream.captures = replays_steps;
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
