#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cuda/footprint.hpp"
#include "cuda/platform.hpp"

namespace napgnn::gpu {

/// Frees a CUDA handle. An error is ignored: at exit the runtime may be gone already.
template <auto kDestroy>
struct Destroy {
  template <class T>
  void operator()(T* handle) const {
    kDestroy(handle);
  }
};

class DeviceStream;

/// Leave to queue work, whose inputs have all been launched. The stream's GPU is the thread's current one.
struct Turn {
  /// For work that may touch any memory.
  Turn(const DeviceStream& of);  // NOLINT(google-explicit-constructor)
  Turn(const DeviceStream& of, cudaStream_t queue) : stream(of), handle(queue) {}

  const DeviceStream& stream;
  cudaStream_t handle;
};

/// One GPU and the one stream that all its work goes through. Thread-safe.
class DeviceStream {
 public:
  /// Throws an Error that says why, if the GPU cannot be used. It makes a stream unless it is given one.
  explicit DeviceStream(int index, std::optional<cudaStream_t> callers = {});
  ~DeviceStream();

  const std::string& name() const { return name_; }
  const cudaDeviceProp& properties() const { return properties_; }

  bool is_lent() const { return own_stream_ == nullptr; }

  /// Launches all the work that is held back. Also makes this GPU the calling thread's current one, as every
  /// call that is given the stream needs.
  cudaStream_t get() const;

  /// For work that touches only these views, beside indices and buffers that no job has seen. Jobs on other
  /// memory go on waiting.
  template <class... Views>
  Turn after(const Views&... views) const {
    const Footprint footprint = Footprint::of(views...);
    if (before_work) before_work(&footprint);
    return out_of_turn();
  }
  /// For the one who holds work back.
  Turn out_of_turn() const;
  /// Launches what is held back and conflicts with the footprint, or with null all of it.
  std::function<void(const Footprint*)> before_work;

  /// If `captures` is set, the work between these two is launched as one CUDA graph. That is the last such
  /// graph with new arguments, if the kernels are the same. Whatever waits for the device ends the capture
  /// early. Only one thread may use the stream meanwhile.
  void begin_capture();
  void end_capture() const;
  bool captures = false;

  /// For destructors: makes this GPU current and waits for the stream. False if the runtime is gone.
  bool drain() const noexcept;

  /// Throws an Error that names `call`, unless `status` is success.
  void check(cudaError_t status, const char* call) const;

  /// Null when there is no room.
  void* allocate(size_t bytes) const;
  void free(void* data) const noexcept;

  /// Copies through pinned memory, since a copy from pageable memory may wait for the stream. Waits only if
  /// kMostStages are all still on their way.
  void upload(const void* host, size_t bytes, void* to);
  void download(const void* from, size_t bytes, void* host) const;
  void synchronize() const;

  static constexpr size_t kStageBytes = size_t{4} << 20;
  static constexpr size_t kMostStages = 64;

 private:
  /// Pinned memory that uploads fill from its start.
  struct Stage {
    std::unique_ptr<void, Destroy<cudaFreeHost>> memory;
    std::unique_ptr<CUevent_st, Destroy<cudaEventDestroy>> copied;
    size_t used = 0;
  };

  cudaError_t launch_captured() const noexcept;
  Stage make_stage() const;
  void start_next_stage();

  int index_;
  std::string name_;
  cudaDeviceProp properties_{};
  std::unique_ptr<CUstream_st, Destroy<cudaStreamDestroy>> own_stream_;
  cudaStream_t stream_ = nullptr;
  mutable bool capturing_ = false;
  mutable std::unique_ptr<CUgraphExec_st, Destroy<cudaGraphExecDestroy>> last_graph_;
  std::mutex staging_;
  std::deque<Stage> stages_;  // The oldest first. The last is being filled.
};

}  // namespace napgnn::gpu
