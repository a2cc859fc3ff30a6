#pragma once

#include "backend/backend.hpp"
#include "cuda/blas.hpp"
#include "cuda/stream.hpp"

namespace napgnn::gpu {

/// Queues each operation's kernels on one stream. That is also why a Buffer may be released as soon as its
/// last kernel is queued: whatever takes the block next runs later.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index, std::optional<cudaStream_t> callers = {});

  std::string name() const override { return stream.name(); }
  std::string description() const override;

  MemoryPool& memory() override { return memory_; }
  void upload(const void* host, size_t bytes, void* to) override { stream.upload(host, bytes, to); }
  void download(const void* from, size_t bytes, void* host) override { stream.download(from, bytes, host); }
  void synchronize() override { stream.synchronize(); }

  std::unique_ptr<Adjacency> build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                             std::span<const int32_t> host_neighbors) override;
  std::unique_ptr<Adjacency> transpose(const Adjacency& adjacency, int64_t num_neighbors) override;

  void fill(float value, View out) override;
  void scale(ConstView x, const float* factor, View out) override;
  void add(ConstView a, ConstView b, View out) override;
  void column_sums(ConstView x, float* out) override;
  void matmul(const Product& product, View out) override;
  void transpose_matrix(ConstView x, View out) override;

  void pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
            View ties) override;
  void pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                     const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                     const MessageGrads& grads) override;
  void attend(const Attention& attention, const Adjacency& incoming, View out,
              const AttentionState& state) override;
  void attend_backward(const Attention& attention, const Adjacency& incoming, const Adjacency* outgoing,
                       const AttentionState& state, ConstView d_out, const AttentionGrads& grads) override;
  void attend_complete(const CompleteAttention& attention, View out) override;
  void attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                const CompleteGrads& grads) override;

  void elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) override;
  void edge_network(const EdgeNetwork& network, const Adjacency& incoming, View out) override;
  void edge_network_backward(const EdgeNetwork& network, const Adjacency& incoming, const Adjacency& outgoing,
                             ConstView d_out, const EdgeNetworkGrads& grads) override;
  void triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) override;
  void triplet_max_backward(const Triplets& triplets, const Adjacency& incoming, const Adjacency& outgoing,
                            ConstView d_out, View d_first, View d_second) override;
  void log_softmax(const Adjacency& segments, const float* logits, float* out) override;
  void log_softmax_backward(const Adjacency& segments, const float* out, const float* d_out,
                            float* d_logits) override;

  void transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                      View moments) override;
  void transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments, ConstView d_out,
                               View d_x, float* d_gain, float* d_bias) override;
  void loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out, View d_logits) override;
  void squared_norms(std::span<const AdamSlot> host_slots, float* out) override;
  void adam(std::span<const AdamSlot> host_slots, const AdamStep& step) override;

  DeviceStream stream;

 private:
  Blas& blas();

  MemoryPool memory_;
  std::mutex blas_mutex_;
  std::optional<Blas> blas_;
};

}  // namespace napgnn::gpu
