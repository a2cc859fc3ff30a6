#pragma once

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "core/fail.hpp"

namespace napgnn {

/// The back end that `name` (auto, cpu, cuda or cuda:N) asks for. `threads` is for the CPU; 0 means all
/// cores. `auto` is a GPU, or else the CPU with a note that says why; `cuda` throws instead. The ranks of one
/// machine take the GPUs that they see in turn. `cuda_graphs` is make_cuda_backend()'s `replays_steps`.
std::shared_ptr<Backend> open_device(const std::string& name, int threads, const Notify& notify,
                                     int64_t local_rank = 0, bool cuda_graphs = false);

}  // namespace napgnn
