#include "cpu/cpu_backend.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <cstring>

#include "core/fail.hpp"
#include "core/system_memory.hpp"
#include "cpu/cpu.hpp"

namespace napgnn {
namespace cpu {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

void* allocate_aligned(size_t bytes) {
  void* data = nullptr;
  const bool large = bytes >= kHugePage;
  if (posix_memalign(&data, large ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  // With small pages, gathering the neighbors' rows would miss the TLB on nearly every edge.
  prefer_huge_pages(data, bytes);
  return data;
}

}  // namespace

CpuBackend::CpuBackend(int thread_count, HostTeam host, std::optional<MemoryPool::Source> memory)
    : threads(thread_count, host),
      memory_(std::move(memory).value_or(
          MemoryPool::Source{allocate_aligned, [](void* data) { std::free(data); }})) {}

std::string CpuBackend::description() const {
  return concat("CPU, ", threads.count(), threads.count() == 1 ? " thread, " : " threads, ",
                flat_kernels.target);
}

void CpuBackend::upload(const void* host, size_t bytes, void* to) {
  if (bytes > 0) std::memcpy(to, host, bytes);
}

void CpuBackend::download(const void* from, size_t bytes, void* host) { upload(from, bytes, host); }

}  // namespace cpu

std::shared_ptr<Backend> make_cpu_backend(int threads, HostTeam host,
                                          std::optional<MemoryPool::Source> memory) {
  return std::make_shared<cpu::CpuBackend>(threads, host, std::move(memory));
}

std::vector<int32_t> classify_rows(View rows) {
  std::vector<int32_t> best(rows.rows);
  // Run as a task, so that subnormals are flushed as in every other operation.
  cpu::Threads(1, nullptr).for_each(1, [&](int64_t) { cpu::best_row_kernels().classify(rows, best.data()); });
  return best;
}

std::vector<std::shared_ptr<Backend>> make_cpu_backend_per_target(int threads) {
  std::vector<std::shared_ptr<Backend>> backends;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    backends.push_back(make_cpu_backend(threads));
  }
  hwy::SetSupportedTargetsForTest(0);
  return backends;
}

}  // namespace napgnn
