#include "cuda/stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/fail.hpp"

namespace napgnn::gpu {
namespace {

constexpr size_t kCopyAlignment = 256;

std::string version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

std::string why_no_devices(cudaError_t status) {
  if (status == cudaErrorNoDevice) return "the NVIDIA driver finds no GPU";
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return concat("the NVIDIA driver supports CUDA ", version_text(driver), ", and this build needs ",
                version_text(CUDART_VERSION));
}

}  // namespace

DeviceStream::DeviceStream(int index, std::optional<cudaStream_t> callers)
    : index_(index), name_(concat("cuda:", index)) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    fail(name_, why_no_devices(status));
  }
  if (index < 0 || index >= count) fail(name_, "no such GPU; the driver finds ", count, ", numbered from 0");
  check(cudaGetDeviceProperties(&properties_, index), "cudaGetDeviceProperties");
  check(cudaSetDevice(index), "cudaSetDevice");
  if (callers) {
    stream_ = *callers;
  } else {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    own_stream_.reset(stream_);
  }
  if (is_lent()) return;
  // One is filled while the other is copied.
  stages_.push_back(make_stage());
  stages_.push_back(make_stage());
}

DeviceStream::~DeviceStream() { drain(); }  // Copies may still be reading the stages.

bool DeviceStream::drain() const noexcept {
  return cudaSetDevice(index_) == cudaSuccess && launch_captured() == cudaSuccess &&
         cudaStreamSynchronize(stream_) == cudaSuccess;
}

Turn::Turn(const DeviceStream& of) : Turn(of, of.get()) {}

cudaStream_t DeviceStream::get() const {
  if (before_work) before_work(nullptr);
  return out_of_turn().handle;
}

Turn DeviceStream::out_of_turn() const {
  check(cudaSetDevice(index_), "cudaSetDevice");
  return {*this, stream_};
}

void DeviceStream::begin_capture() {
  if (!captures || capturing_) return;
  // Relaxed, since the pool may have to allocate meanwhile.
  check(cudaStreamBeginCapture(get(), cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  capturing_ = true;
}

void DeviceStream::end_capture() const {
  if (!capturing_) return;
  get();
  check(launch_captured(), "launching a CUDA graph");
}

cudaError_t DeviceStream::launch_captured() const noexcept {
  if (!std::exchange(capturing_, false)) return cudaSuccess;
  cudaGraph_t graph = nullptr;
  if (const cudaError_t status = cudaStreamEndCapture(stream_, &graph)) return status;
  const std::unique_ptr<CUgraph_st, Destroy<cudaGraphDestroy>> owner(graph);
  cudaGraphExecUpdateResultInfo why_not{};
  if (!last_graph_ || cudaGraphExecUpdate(last_graph_.get(), graph, &why_not) != cudaSuccess) {
    cudaGetLastError();
    cudaGraphExec_t fresh = nullptr;
    if (const cudaError_t status = cudaGraphInstantiate(&fresh, graph, 0)) return status;
    last_graph_.reset(fresh);
  }
  return cudaGraphLaunch(last_graph_.get(), stream_);
}

void DeviceStream::check(cudaError_t status, const char* call) const {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or CUB and Thrust would report it again, as their own.
  fail(name_, call, " failed: ", cudaGetErrorString(status));
}

void* DeviceStream::allocate(size_t bytes) const {
  out_of_turn();
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    get();  // Waiting jobs may hold blocks that the pool can then free.
    return nullptr;
  }
  check(status, "cudaMalloc");
  return data;
}

void DeviceStream::free(void* data) const noexcept {
  if (drain()) cudaFree(data);  // The pool releases a block while kernels still use it.
}

DeviceStream::Stage DeviceStream::make_stage() const {
  Stage stage;
  void* memory = nullptr;
  check(cudaMallocHost(&memory, kStageBytes), "cudaMallocHost");
  stage.memory.reset(memory);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  stage.copied.reset(event);
  return stage;
}

void DeviceStream::start_next_stage() {
  if (stages_.empty()) return stages_.push_back(make_stage());
  end_capture();  // A captured event cannot be asked about.
  check(cudaEventRecord(stages_.back().copied.get(), stream_), "cudaEventRecord");
  cudaEvent_t oldest = stages_.front().copied.get();
  if (const cudaError_t status = cudaEventQuery(oldest); status != cudaErrorNotReady) {
    check(status, "cudaEventQuery");
  } else {
    cudaGetLastError();
    if (stages_.size() < kMostStages) return stages_.push_back(make_stage());
    check(cudaEventSynchronize(oldest), "cudaEventSynchronize");
  }
  std::rotate(stages_.begin(), stages_.begin() + 1, stages_.end());
  stages_.back().used = 0;
}

void DeviceStream::upload(const void* host, size_t bytes, void* to) {
  const Turn turn = after(as_row(static_cast<char*>(to), static_cast<int64_t>(bytes)));
  const std::lock_guard lock(staging_);
  for (size_t done = 0; done < bytes;) {
    if (stages_.empty() || stages_.back().used == kStageBytes) start_next_stage();
    Stage& stage = stages_.back();
    char* const pinned = static_cast<char*>(stage.memory.get()) + stage.used;
    const size_t part = std::min(bytes - done, kStageBytes - stage.used);
    std::memcpy(pinned, static_cast<const char*>(host) + done, part);
    check(cudaMemcpyAsync(static_cast<char*>(to) + done, pinned, part, cudaMemcpyHostToDevice, turn.handle),
          "cudaMemcpyAsync");
    stage.used += (part + kCopyAlignment - 1) / kCopyAlignment * kCopyAlignment;
    done += part;
  }
}

void DeviceStream::download(const void* from, size_t bytes, void* host) const {
  end_capture();
  if (bytes > 0) check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, get()), "cudaMemcpyAsync");
  synchronize();
}

void DeviceStream::synchronize() const {
  end_capture();
  check(cudaStreamSynchronize(get()), "cudaStreamSynchronize");
}

}  // namespace napgnn::gpu
