// The runtime's calls: devices, streams, events, memory and launches.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <set>
#include <utility>

#include "internal.hpp"

struct CUstream_st {
  /// A real copy may read pinned memory at any time until the host knows that it is done.
  struct PinnedRead {
    int64_t operation;
    const char* source;
    std::string bytes;
  };

  int device;
  int64_t queued = 0, done = 0;
  std::deque<PinnedRead> reads;
  bool capturing = false;
  int64_t capture_start = -1;  ///< From the start of a capture until its graph is launched.
};

/// The operations of a stream that it holds.
struct CUgraph_st {
  int64_t begin, end;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUevent_st {
  int device;
  cudaStream_t stream = nullptr;
  int64_t operation = 0;
};

namespace emulator {
namespace {

constexpr unsigned kMostBlocksAcross = (1U << 31) - 1;

struct Runtime {
  std::recursive_mutex mutex;
  std::array<DeviceMemory, kGpus> memories;
  std::map<const char*, size_t> pinned;
  std::set<cudaStream_t> streams;
  Counts counts;
};

thread_local int device_of_thread = 0;
thread_local cudaError_t last_error = cudaSuccess;
thread_local std::string last_objection;

/// The runtime, locked for as long as this lives.
class Locked {
 public:
  Runtime* operator->() const { return &runtime(); }
  DeviceMemory& memory() const { return runtime().memories[device_of_thread]; }

 private:
  static Runtime& runtime() {
    static Runtime& only = *new Runtime();  // Never destroyed, since a static back end may outlive it.
    return only;
  }
  std::lock_guard<std::recursive_mutex> lock_{runtime().mutex};
};

cudaError_t wait_for(cudaStream_t stream, int64_t operation) {
  if (stream->capture_start >= 0)
    return refuse(cudaErrorStreamCaptureUnsupported, "a wait for captured work");
  ++Locked()->counts.waits;
  stream->done = std::max(stream->done, operation);
  bool intact = true;
  for (auto& reads = stream->reads; !reads.empty() && reads.front().operation <= operation; reads.pop_front())
    intact = intact &&
             std::memcmp(reads.front().source, reads.front().bytes.data(), reads.front().bytes.size()) == 0;
  return intact ? cudaSuccess
                : refuse(cudaErrorLaunchFailure, "pinned memory changed while a copy was pending");
}

cudaError_t check_stream(cudaStream_t stream) {
  if (!Locked()->streams.contains(stream)) return refuse(cudaErrorInvalidResourceHandle, "not a stream");
  if (stream->device == device_of_thread) return cudaSuccess;
  return refuse(cudaErrorInvalidResourceHandle, "the stream is not the current device's");
}

cudaError_t check_device(int device) {
  return device >= 0 && device < machine().gpus ? cudaSuccess
                                                : refuse(cudaErrorInvalidDevice, "no such device");
}

}  // namespace

Machine& machine() {
  static Machine only;
  return only;
}

int64_t host_waits() { return Locked()->counts.waits; }

Counts counts() { return Locked()->counts; }

int current_device() { return device_of_thread; }

cudaError_t refuse(cudaError_t status, const std::string& why) {
  last_objection = why;
  return last_error = status;
}

bool on_device(const void* data, size_t bytes) { return Locked().memory().holds(data, bytes); }

cudaError_t enqueue(cudaStream_t stream, const std::function<void()>& work) {
  const Locked runtime;
  cudaError_t status = check_stream(stream);
  if (status != cudaSuccess) return status;
  ++stream->queued;
  if (!stream->capturing) ++runtime->counts.launches;
  if (!machine().computes) return status;
  runtime.memory().set_open(true);
  try {
    work();
  } catch (const Fault& fault) {
    status = refuse(cudaErrorLaunchFailure, fault.what());
  }
  runtime.memory().set_open(false);
  return status;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  if (!machine().has_code_for_gpu)
    return refuse(cudaErrorNoKernelImageForDevice, "no kernel image is available");
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1) {
    return refuse(cudaErrorInvalidConfiguration, "only one dimension is emulated");
  }
  if (grid.x == 0 || grid.x > kMostBlocksAcross || block.x == 0 || block.x > kMostThreads) {
    return refuse(cudaErrorInvalidConfiguration, "a launch of " + std::to_string(grid.x) + " blocks of " +
                                                     std::to_string(block.x) +
                                                     " threads is past CUDA's limits");
  }
  return enqueue(config.stream, [&] { run_grid(grid, block, static_cast<Order>(device_of_thread), thread); });
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t status) {
  thread_local std::string text;
  text = last_objection + " (emulated error " + std::to_string(status) + ")";
  return text.c_str();
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine().driver_version < CUDART_VERSION) return refuse(cudaErrorInsufficientDriver, "old driver");
  if (machine().gpus == 0) return refuse(cudaErrorNoDevice, "no device");
  *count = machine().gpus;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (const cudaError_t status = check_device(device)) return status;
  constexpr const char* kOrders[kGpus] = {"ascending", "descending", "shuffled"};
  // So few processors that blocks have to take several hubs each, and a different number on each GPU.
  *properties = {.totalGlobalMem = machine().memory_bytes,
                 .major = machine().major,
                 .minor = 5,
                 .multiProcessorCount = 1 + device};
  std::snprintf(properties->name, sizeof properties->name, "Emulator, threads %s", kOrders[device]);
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (const cudaError_t status = check_device(device)) return status;
  device_of_thread = device;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags > cudaStreamNonBlocking) return refuse(cudaErrorInvalidValue, "unknown flags");
  Locked()->streams.insert(*stream = new CUstream_st{device_of_thread});
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (Locked()->streams.erase(stream) == 0) return refuse(cudaErrorInvalidResourceHandle, "not a stream");
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Locked runtime;
  if (const cudaError_t status = check_stream(stream)) return status;
  return wait_for(stream, stream->queued);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (flags != 0 && flags != cudaEventDisableTiming) return refuse(cudaErrorInvalidValue, "unknown flags");
  *event = new CUevent_st{device_of_thread};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Locked runtime;
  if (const cudaError_t status = check_stream(stream)) return status;
  if (event->device != stream->device)
    return refuse(cudaErrorInvalidResourceHandle, "another device's event");
  if (stream->capture_start >= 0)
    return refuse(cudaErrorStreamCaptureUnsupported, "a captured event is not emulated");
  event->stream = stream;
  event->operation = stream->queued;
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Locked runtime;
  return event->stream == nullptr || event->stream->done >= event->operation ? cudaSuccess
                                                                             : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Locked runtime;
  return event->stream == nullptr ? cudaSuccess : wait_for(event->stream, event->operation);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (const cudaError_t status = check_stream(stream)) return status;
  if (stream->capture_start >= 0) return refuse(cudaErrorInvalidValue, "the last capture was not launched");
  stream->capturing = true;
  stream->capture_start = stream->queued;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (!std::exchange(stream->capturing, false)) return refuse(cudaErrorInvalidValue, "no capture was begun");
  *graph = new CUgraph_st{stream->capture_start, stream->queued};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  ++Locked()->counts.graphs_made;
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* /*result*/) {
  if (executable->end - executable->begin != graph->end - graph->begin)
    return refuse(cudaErrorGraphExecUpdateFailure, "the graphs differ");
  *executable = {*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (const cudaError_t status = check_stream(stream)) return status;
  if (executable->begin != stream->capture_start || executable->end != stream->queued)
    return refuse(cudaErrorInvalidValue, "the graph does not hold the work that was captured last");
  stream->capture_start = -1;
  ++Locked()->counts.launches;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  const Locked runtime;
  ++runtime->counts.waits;
  *data = runtime.memory().allocate(bytes);
  return *data != nullptr ? cudaSuccess : refuse(cudaErrorMemoryAllocation, "out of memory");
}

cudaError_t cudaFree(void* data) {
  const Locked runtime;
  ++runtime->counts.waits;
  for (DeviceMemory& memory : runtime->memories) {
    if (data == nullptr || memory.free(data)) return cudaSuccess;
  }
  return refuse(cudaErrorInvalidValue, "not an allocation");
}

cudaError_t cudaMallocHost(void** data, size_t bytes) {
  const Locked runtime;
  ++runtime->counts.waits;
  *data = std::malloc(bytes);
  if (*data == nullptr) return refuse(cudaErrorMemoryAllocation, "out of memory");
  runtime->pinned[static_cast<const char*>(*data)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* data) {
  const Locked runtime;
  ++runtime->counts.waits;
  if (runtime->pinned.erase(static_cast<const char*>(data)) == 0)
    return refuse(cudaErrorInvalidValue, "not pinned");
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const Locked runtime;
  const bool uploads = kind == cudaMemcpyHostToDevice;
  const void* const host = uploads ? from : to;
  if (!on_device(uploads ? to : from, bytes) || host == nullptr || runtime.memory().overlaps(host)) {
    return refuse(cudaErrorInvalidValue, "a copy's ends are not where its kind says");
  }
  const bool pinned = within(runtime->pinned, host, bytes);
  if (!pinned && Locked()->streams.contains(stream) && stream->capturing)
    return refuse(cudaErrorStreamCaptureUnsupported, "a captured copy of pageable memory");
  if (pinned && !uploads) return refuse(cudaErrorInvalidValue, "a copy to pinned memory is not emulated");
  if (const cudaError_t status = enqueue(stream, [&] { std::memcpy(to, from, bytes); })) return status;
  (uploads ? runtime->counts.bytes_up : runtime->counts.bytes_down) += static_cast<int64_t>(bytes);
  if (pinned) {
    const auto* const source = static_cast<const char*>(from);
    stream->reads.push_back({stream->queued, source, std::string(source, bytes)});
  } else {
    ++runtime->counts.waits;
  }
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int value, size_t bytes, cudaStream_t stream) {
  if (!on_device(data, bytes)) return refuse(cudaErrorInvalidValue, "not device memory");
  return enqueue(stream, [&] { std::memset(data, value, bytes); });
}
