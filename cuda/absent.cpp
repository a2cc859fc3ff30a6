// Stands for the back end in a build without nvcc.

#include "core/fail.hpp"
#include "cuda/cuda.hpp"

namespace napgnn {

std::shared_ptr<Backend> make_cuda_backend(int index, const std::optional<Lender>& /*lender*/,
                                           bool /*replays_steps*/) {
  fail(concat("cuda:", index), "this build has no CUDA support");
}

int count_gpus() { return 0; }

}  // namespace napgnn
