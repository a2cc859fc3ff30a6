#pragma once

#include "backend/backend.hpp"
#include "cuda/blas.hpp"
#include "cuda/cuda.hpp"
#include "cuda/job_queue.hpp"

namespace napgnn::gpu {

/// transform(x + bias)
struct RowPass {
  RowTransform transform;
  ConstView x;
  const float* bias;
  View moments;  ///< As in Backend::transform_rows. A forward pass can do without.
};

/// A null or absent one is not wanted, but for `d_x`, which may be `d_out`.
struct RowPassGrads {
  ConstView d_out;
  View d_x;
  View again;  ///< Gets the forward result, without the residual.
  float *bias, *norm_gain, *norm_bias;
};

/// As in ProductJob.
struct ProductEnd {
  bool rectify = false;
  const float* gate = nullptr;
};

/// Queues each operation's kernels on one stream. That is also why a Buffer may be released as soon as its
/// last kernel is queued: whatever takes the block next runs later.
class CudaBackend final : public Backend, Scorer {
 public:
  explicit CudaBackend(int index, const std::optional<Lender>& lender = {});

  std::string name() const override { return stream.name(); }
  std::string description() const override;

  MemoryPool& memory() override { return memory_; }
  size_t device_bytes() const override { return stream.properties().totalGlobalMem; }
  void upload(const void* host, size_t bytes, void* to) override { stream.upload(host, bytes, to); }
  void download(const void* from, size_t bytes, void* host) override { stream.download(from, bytes, host); }
  void synchronize() override { stream.synchronize(); }
  void begin_step() override { stream.begin_capture(); }
  void end_step() override { stream.end_capture(); }

  std::unique_ptr<Adjacency> build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                             std::span<const int32_t> host_neighbors) override;
  std::unique_ptr<Adjacency> adopt_edges(int64_t num_rows, int64_t count, const int32_t* rows,
                                         const int32_t* neighbors) override;
  std::unique_ptr<Adjacency> transpose(const Adjacency& adjacency, int64_t num_neighbors) override;

  void fill(float value, View out) override;
  void scale(ConstView x, const float* factor, View out) override;
  void add(ConstView a, ConstView b, View out) override;
  void column_sums(ConstView x, float* out) override { sum_columns(x, out, false); }
  void matmul(const Product& product, View out) override;
  bool has(Precision precision) const override;
  void transpose_matrix(ConstView x, View out) override;

  int64_t stride_for(int64_t width) const override { return aligned_stride(width); }
  void chain(const RowChain& chain, ConstView residual, View out) override;
  void chain_backward(const RowChain& chain, ConstView d_out, ConstView addend, View d_x,
                      std::span<const RowStageGrads> grads) override;

  void pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
            View ties) override;
  void pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                     const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                     const MessageGrads& grads) override;
  void variance(const Adjacency& incoming, const Messages& messages, ConstView means, View out) override;
  void variance_backward(const Adjacency& incoming, const Adjacency* outgoing, const Messages& messages,
                         ConstView means, ConstView d_out, const MessageGrads& grads) override;
  void pair_logits(const Pairs& pairs, const Adjacency& incoming, View out) override;
  void pair_logits_backward(const Pairs& pairs, const Adjacency& incoming, const Adjacency& outgoing,
                            ConstView d_logits, const PairGrads& grads) override;
  AttentionMemory attention_memory() const override { return kCudaAttentionMemory; }
  void attend(const Attention& attention, const Adjacency& incoming, View out,
              const AttentionState& state) override;
  void attend_backward(const Attention& attention, const Adjacency& incoming, const Adjacency* outgoing,
                       const AttentionState& state, ConstView d_out, const AttentionGrads& grads) override;
  void attend_complete(const CompleteAttention& attention, View out) override;
  void attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                const CompleteGrads& grads) override;

  void column_dots(ConstView x, const float* center, ConstView y, float* out) override;
  void mix_columns(const ColumnMix& mix, View out) override;
  void scale_rows(ConstView x, const float* factors, View out) override;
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

  void witness(const Witnesses& witnesses, View out) override;
  void witness_backward(const Witnesses& witnesses, ConstView out, ConstView d_out, View d_judgments,
                        float* d_theta) override;
  void pivot_logits(const Pivots& pivots, View out) override;
  void pivot_logits_backward(const Pivots& pivots, ConstView d_out, View d_ends) override;

  void transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                      View moments) override;
  void transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments, ConstView d_out,
                               View d_x, float* d_gain, float* d_bias) override;
  void loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out, View d_logits) override;
  Scorer* scorer() override { return this; }
  DeviceTally tally(const Scoring& scoring) override;
  void squared_norms(std::span<const AdamSlot> host_slots, float* out) override;
  void adam(std::span<const AdamSlot> host_slots, const AdamStep& step) override;

  void divide(ConstView a, ConstView b, View out);
  void sum_columns(ConstView x, float* out, bool accumulate);
  /// out = addend + op(a) op(b), with no regard to the product's bias. False if it left `end` to the caller.
  bool multiply(const Product& product, ConstView addend, View out, ProductEnd end = {});
  void run_pass(const RowPass& pass, ConstView residual, View out);
  void run_pass_backward(const RowPass& pass, const RowPassGrads& grads);

  DeviceStream stream;

 private:
  Blas& blas();

  MemoryPool memory_;
  std::mutex blas_mutex_;
  std::optional<Blas> blas_;

 public:
  JobQueue jobs;  ///< Last, since it gives its blocks back to the pool.
};

/// A matrix, or if its rows do not start with whole packs and that is `wanted`, a copy whose rows do.
class AlignedInput {
 public:
  AlignedInput(CudaBackend& backend, ConstView x, bool wanted) : view(x) {
    if (!wanted || packs_align(x)) return;
    const int64_t stride = aligned_stride(x.cols);
    const View copy = {buffer_.emplace(backend, x.rows * stride).data(), x.rows, x.cols, stride};
    backend.scale(x, nullptr, copy);
    view = copy;
  }

  ConstView view;

 private:
  std::optional<Buffer<float>> buffer_;
};

}  // namespace napgnn::gpu
