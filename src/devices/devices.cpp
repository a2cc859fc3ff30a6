#include "devices/devices.hpp"

#include "core/names.hpp"
#include "core/parse.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda.hpp"

namespace napgnn {

std::shared_ptr<Backend> open_device(const std::string& name, int threads, const Notify& notify,
                                     int64_t local_rank, bool cuda_graphs) {
  constexpr int kMostThreads = 1024;
  if (threads < 0 || threads > kMostThreads)
    fail_usage("--threads is ", threads, "; expected 0 to ", kMostThreads);
  const auto own_gpu = [=] {
    return make_cuda_backend(static_cast<int>(local_rank % std::max(1, count_gpus())), {}, cuda_graphs);
  };
  if (name == "cuda") return own_gpu();
  if (name.starts_with("cuda:")) {
    return make_cuda_backend(
        parse_option<uint16_t>("the N of --device cuda:N", name.substr(name.find(':') + 1)), {}, cuda_graphs);
  }
  if (name == "auto") {
    try {
      return own_gpu();
    } catch (const Error& error) {
      if (notify) notify(concat("using the CPU (", error.what(), ")"));
    }
  } else if (name != "cpu") {
    fail_unknown("device", name, {"auto", "cpu", "cuda", "cuda:N"});
  }
  return make_cpu_backend(threads);
}

}  // namespace napgnn
